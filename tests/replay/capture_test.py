"""--capture, and belay replay."""

import shutil
import stat
import struct

from tests.replay.scripted import HERE, SUBJECT, ScriptedTest
from tests.tools.harness import BELAY

OVERRUN = "kernel void k(global int *a) {\n  a[get_global_id(0) + 1] += 1;\n}\n"
SHOW = 'kernel void k(global int *a) { printf("%d\\n", a[3]++); }'

# Every sort of argument. `part` overlaps `whole`, and `same` is `whole`.
EVERYTHING = """
kernel void k(global int *whole, global int *part, global int *same, int scalar, local int *scratch,
              global int *none, read_only image2d_t image, sampler_t sampler) {
    part[1] += scalar;
    scratch[3] = same[1025];
    float4 pixel = read_imagef(image, sampler, (float2)(1.25f, 0.5f));
    printf("%d %d %d %d\\n", whole[1025], scratch[3], none == 0, (int)(pixel.x * 2550 + 0.5f));
}
"""
EVERYTHING_SCRIPT = (
    "buffer 2048 part 0 1024 16 again 0 int 7 local 4 null image 4 sampler launch 1 1 launch 1 1"
)
EVERYTHING_OUTPUT = "1039 1039 1 65\n"

SVM = """
kernel void k(global int *global *table) { printf("%d\\n", table[0][2]++); }
"""


class Capture(ScriptedTest):
    def test_only_launches_with_findings_or_names_are_written(self):
        script = "buffer 65 launch 64 8 buffer 64 launch 64 8 finish"
        for driver in self.both_drivers():
            shutil.rmtree(self.folder / "captures", ignore_errors=True)
            done = self.play(OVERRUN, script, driver, "--capture=captures", "--capture-kernel=x*")
            (path,) = self.captures()
            self.assertRegex(path.name, r"^k\.\d+\.0001\.launch$")
            self.assertIn(str(path), done.stderr)
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)
            self.play(OVERRUN, script, driver, "--capture=captures", "--capture-kernel=[jk]")
            self.assertEqual(len(self.captures()), 3)

    def test_a_launch_is_written_before_an_abort(self):
        options = ["--capture=captures", "--on-fault=abort"]
        self.play(OVERRUN, "buffer 64 launch 64 8 finish", *options, status=None)
        self.assertEqual(self.belay("replay", *self.captures(), status=1).kinds, ["out-of-bounds"])

    def test_repeats_of_a_finding_are_limited(self):
        options = ["--capture=captures", "--on-fault=continue"]
        done = self.play(OVERRUN, "buffer 8" + " launch 8 8" * 110, *options)
        self.assertEqual(len(self.captures()), 101)
        self.assertIn("no more of those", done.stderr)

    def test_a_full_disk_costs_only_the_capture(self):
        (self.folder / "k.cl").write_text(SHOW)
        script = [SUBJECT, *"build k.cl -w kernel k buffer 4000000 launch 1 1 finish".split()]
        limit = ["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh"]
        done = self.belay("run", "--capture=captures", "--capture-kernel=k", *limit, *script)
        self.assertEqual(done.stdout, "3\nfinished\n")
        self.assertIn("is not captured: cannot write", done.stderr)
        self.assertEqual(self.captures(), [])

    def test_a_launch_past_the_size_limit_still_runs(self):
        options = ["--capture=captures", "--capture-kernel=k"]
        done = self.play("kernel void k(global int *a) {}", "fresh 268435457 launch 1 1", *options)
        self.assertIn("past the limit of 1024 MiB", done.stderr)

    def test_a_bad_folder_stops_the_run(self):
        done = self.belay("run", "--capture=/dev/null", "true", status=2)
        self.assertIn("--capture: cannot write in '/dev/null'", done.stderr)


class Replay(ScriptedTest):
    def check_everywhere(self, path, output):
        for driver in self.both_drivers():
            done = self.belay("replay", driver, "--checks=default,leak", path)
            self.assertEqual((done.stdout, done.kinds), (output, []), driver)

    def run_extracted(self, path):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.call(BELAY, "replay", "--extract=out", path)
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
        self.call("cc", *flags, "out/replay.c", "-o", "out/replay", "-lOpenCL")
        return self.belay("run", self.vendor(), "out/replay").stdout

    def test_every_sort_of_argument(self):
        for driver in self.both_drivers():
            path = self.capture(EVERYTHING, EVERYTHING_SCRIPT, driver)
            self.check_everywhere(path, EVERYTHING_OUTPUT)
            self.assertIn(EVERYTHING_OUTPUT, self.run_extracted(path))

    def test_pointers_follow_their_svm(self):
        for driver in self.both_drivers():
            path = self.capture(SVM, "svm 16 launch 1 1 launch 1 1", driver, build="-cl-std=CL3.0")
            self.check_everywhere(path, "8\n")
            self.assertIn("8\n", self.run_extracted(path))

    def test_program_scope_variables(self):
        source = """global int counts[2] = {5, 50}, *global next = counts;
            kernel void k() { printf("%d\\n", ++*next); next = counts + 1; }"""
        path = self.capture(source, "launch 1 1 " * 3, build="-cl-std=CL3.0")
        self.assertEqual(self.belay("replay", path).stdout, "52\n")

    def test_headers_come_along(self):
        headers = self.folder / "headers"
        source = f"""#include "near.h"
            #include "{headers}/far.h"
            #include "../{self.folder.name}/headers/up.h"
            kernel void k() {{ printf("%d\\n", NEAR + FAR + UP + OPTION); }}"""
        for driver in self.both_drivers():
            headers.mkdir()
            for name, value in ("near", 1), ("far", 20), ("up", 300):
                (headers / f"{name}.h").write_text(f"#define {name.upper()} {value}\n")
            path = self.capture(
                source, "launch 1 1", driver, build=f"-I{headers} -I. -DOPTION=4000"
            )
            shutil.rmtree(headers)
            self.check_everywhere(path, "4321\n")
            self.assertIn("4321\n", self.run_extracted(path))

    def test_a_string_that_looks_like_the_headers_folder(self):
        (self.folder / "near.h").write_text("#define NEAR 1\n")
        source = f'#include "near.h"\nkernel void k() {{ printf("%s\\n", "{self.folder}"); }}'
        path = self.capture(source, "launch 1 1", build=f"-I{self.folder}")
        self.check_everywhere(path, f"{self.folder}\n")

    def test_linked_programs_and_binaries(self):
        script = "compile a.cl -DA=1 compile b.cl -DA=20 link binary kernel k launch 1 1"
        (self.folder / "a.cl").write_text(
            'int f(void); kernel void k() { printf("%d\\n", f() + A); }'
        )
        (self.folder / "b.cl").write_text("int f(void) { return A; }")
        path = self.capture(None, script)
        self.check_everywhere(path, "21\n")
        self.assertIn("21\n", self.run_extracted(path))

    def test_spirv(self):
        module = HERE.parent / "front/fixtures/specialised.spvasm"
        self.call("spirv-as", "--target-env", "spv1.0", module, "-o", "k.spv")
        self.play(None, "build k.spv -w kernel stored buffer 2 launch 2 1", "--capture=captures")
        self.assertEqual(self.belay("replay", *self.captures(), status=1).kinds, ["out-of-bounds"])
        self.call(BELAY, "replay", "--extract=out", *self.captures())
        self.call("cc", "out/replay.c", "-o", "out/replay", "-lOpenCL")
        self.call("spirv-val", "out/program.spv")

    def test_the_vendors_macros_come_along(self):
        source = """kernel void k(global int *a) {
            #ifdef POCL_DEVICE_ADDRESS_BITS
                a[8] = 1;
            #endif
            }"""
        path = self.capture(source, "buffer 8 launch 1 1", self.vendor())
        self.assertEqual(self.belay("replay", path, status=1).kinds, ["out-of-bounds"])

    def test_bytes_that_had_no_value(self):
        source = "kernel void k(global int *a) { a[get_global_id(0)] += 1; }"
        script = "fresh 16 write 0 0 5 write 0 6 10 launch 16 4"
        path = self.capture(source, script, "--checks=all")
        (finding,) = self.belay("replay", path).findings
        self.assertEqual(finding["kernel"]["work_item"], [5, 0, 0])
        self.assertEqual(self.belay("replay", "--checks=default", path).kinds, [])

    def test_an_edited_source(self):
        path = self.capture(OVERRUN, "buffer 64 launch 64 8")
        edited = self.folder / "edited.cl"
        for driver in self.both_drivers():
            edited.write_text(OVERRUN.replace(" + 1]", "]"))
            done = self.belay("replay", driver, "--source=edited.cl", path)
            self.assertEqual(done.kinds, [])
            self.assertIn("1 of the 64 elements of 'a'; first a[0], from 0 to 1", done.stderr)
            self.assertIn("no longer does", done.stderr)
            edited.write_text("kernel void k() {}")
            done = self.belay("replay", driver, "--source=edited.cl", path, status=2)
            self.assertIn("takes 0 arguments, but the launch has 1", done.stderr)
            edited.write_text("kernel void k(global int *a) { nothing; }")
            done = self.belay("replay", driver, "--source=edited.cl", path, status=2)
            self.assertIn("undeclared identifier 'nothing'", done.stderr)

    def test_an_edited_part_of_a_linked_program(self):
        parts = {
            "a.cl": 'int k_part(void); kernel void k() { printf("%d\\n", k_part() + 1); }',
            "b.cl": "int k_part(void) { return 10; }",
        }
        for name, source in parts.items():
            (self.folder / name).write_text(source)
        path = self.capture(None, "compile a.cl -w compile b.cl -w link kernel k launch 1 1")
        for source, output in zip(parts.values(), ["12\n", "21\n"], strict=True):
            (self.folder / "edited.cl").write_text(source.replace("1", "2"))
            self.assertEqual(self.belay("replay", "--source=edited.cl", path).stdout, output)

    def test_an_edit_that_changes_only_the_time(self):
        path = self.capture(SHOW, "buffer 8 launch 1 1")
        (self.folder / "edited.cl").write_text("// quicker\n" + SHOW)
        done = self.belay("replay", "--source=edited.cl", "--profile", path)
        self.assertEqual(done.stdout, "3\n")
        self.assertIn("the results are the same", done.stderr)
        self.assertRegex(done.stderr, r"the time went from [\d.]+ ms to [\d.]+ ms")

    def test_under_gdb(self):
        path = self.capture(OVERRUN, "buffer 64 launch 64 8")
        done = self.call(BELAY, "replay", "--gdb", path, feed="kill\nquit\n", status=None)
        self.assertIn("a[get_global_id(0) + 1] += 1;", done.stdout)

    def test_extracting_writes_over_nothing(self):
        done = self.belay("replay", "--extract=.", self.capture(SHOW, "null launch 1 1"), status=2)
        self.assertIn("is not empty", done.stderr)


class Format(ScriptedTest):
    FIXTURE = HERE / "fixtures/format-1.launch"

    def test_the_first_format_still_replays(self):
        """Never edit the fixture. It is EVERYTHING, as format 1 stored it."""
        for driver in self.both_drivers():
            self.assertEqual(self.belay("replay", driver, self.FIXTURE).stdout, EVERYTHING_OUTPUT)

    def test_damage_is_named(self):
        good = self.FIXTURE.read_bytes()
        cases = [
            (b"", "not a launch"),
            (good[:20], "cut short"),
            (good[:-1], "damaged or cut short"),
            (good[:100] + bytes([good[100] ^ 1]) + good[101:], "checksum does not match"),
            (good[:8] + struct.pack("<Q", 2) + good[16:], "has format 2"),
            (good[:16] + struct.pack("<Q", 1 << 40) + good[24:], "impossible size"),
            (good[:16] + struct.pack("<Q", 64) + good[24:], "cannot be decompressed"),
        ]
        for contents, words in cases:
            (self.folder / "bad.launch").write_bytes(contents)
            self.assertIn(words, self.belay("replay", "bad.launch", status=2).stderr)
        self.assertIn("No such file", self.belay("replay", "absent", status=2).stderr)
