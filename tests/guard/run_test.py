"""`belay run` and the guard as a user meets them: options, reports, and every way in."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BELAY_BUILD"])
BELAY = BUILD / "bin/belay"
SCENARIOS = BUILD / "tests/guard/guard_scenarios"
MOCK = f"--driver={BUILD}/tests/guard/mock.icd"
BUNDLED = BUILD / "tests/guard/bundled"
POCL = "--driver=/etc/OpenCL/vendors/pocl.icd"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
plain_only = unittest.skipIf(
    os.environ.get("SANITIZED"), "a sanitized Belay needs the sanitizer's own allocator and tracer"
)


def line_of(mark):
    lines = (HERE / "scenarios.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *words, **variables):
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            words,
            cwd=self.folder,
            env={**os.environ, "BELAY_JSON": "found.jsonl", **variables},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            errors="replace",
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def execute(self, *words, given="", **variables):
        process = self.start(*words, **variables)
        self.out, self.err = process.communicate(given, timeout=120)
        return process.returncode

    def belay(self, *words, **variables):
        return self.execute(BELAY, "run", *words, **variables)

    def findings(self, name="found.jsonl"):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def faults(self):
        return [finding for finding in self.findings() if finding["kind"] != "unchecked"]

    def kinds(self):
        return [finding["kind"] for finding in self.findings()]

    def only(self, kind, mark=None):
        """The one finding that accuses the program. No kernel of the mock driver has checks."""
        self.assertEqual([finding["kind"] for finding in self.faults()], [kind], self.err)
        finding = self.faults()[0]
        if mark:
            top = finding["stack"][0]
            self.assertEqual((Path(top["file"]).name, top["line"]), ("scenarios.c", line_of(mark)))
        return finding


class Manners(Case):
    def test_mistakes_in_the_command_line_are_named(self):
        for words, advice in [
            (["rnu"], "did you mean 'run'"),
            (["run", "--on-falt=abort", "true"], "did you mean '--on-fault'"),
            (["run", "--timeout=2s", "true"], "did you mean '--kernel-timeout'"),
            (["run", "--checks=leek", "true"], "did you mean 'leak'"),
            (["run", "--on-fault=stop", "true"], "fail|continue|abort"),
            (["run", "--kernel-timeout=soon", "true"], "not a time"),
            (["run", "--error-exitcode=256", "true"], "from 0 to 255"),
            (["run", "--json=%x", "true"], "not %p, %r or %%"),
            (["run", "--json=missing/out", "true"], "cannot write to"),
            (["run", "--driver=missing.icd", "true"], "No such file"),
            (["run", "--json", "--", "true"], "a value is needed"),
            (["run"], "no program"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.execute(BELAY, *words), 2)
                self.assertIn(advice, self.err)

    def test_a_bad_variable_stops_the_command_but_not_the_driver(self):
        self.assertEqual(self.belay("true", BELAY_THREADS="many"), 2)
        self.assertIn("BELAY_THREADS: 'many'", self.err)
        self.assertEqual(self.execute(SCENARIOS, "do_nothing", BELAY_THREADS="many"), 0)
        self.assertIn("ignoring BELAY_THREADS", self.err)

    def test_an_option_without_effect_is_named(self):
        for options, need in {
            ("--same-value-races",): "--checks=data-race",
            ("--long-kernel=0",): "--checks=long-kernel",
            ("--long-kernel=1s", "--checks=all"): "a vendor's driver",
            ("--slice=0.0001us",): "a vendor's driver",
        }.items():
            self.assertEqual(self.belay(*options, "true"), 0)
            self.assertIn(f"{options[0].split('=')[0]} does nothing without {need}", self.err)
        self.assertEqual(self.belay("--same-value-races", "--checks=all", "true"), 0)
        self.assertNotIn("does nothing", self.err)

    def test_every_thread_that_is_asked_for_is_a_compute_unit(self):
        self.assertEqual(self.belay("--threads=4096", "clinfo", "--raw"), 0)
        self.assertRegex(self.out, r"CL_DEVICE_MAX_COMPUTE_UNITS +4096\n")

    def test_every_option_and_kind_in_the_help_is_in_the_manual(self):
        self.assertEqual(self.belay("--help"), 0)
        options, kinds = self.out.split("Examples:")[0].split("needs 'suspect'):")
        manual = (HERE / "../../docs/run.md").read_text()
        for word in options.split():
            if word.startswith(("--", "[BELAY_")):
                self.assertIn(word.strip("[]").split("=")[0], manual)
        for kind in kinds.split():
            self.assertIn(kind.strip("*?"), manual)

    def test_version(self):
        self.assertEqual(self.execute(BELAY, "--version"), 0)
        self.assertRegex(self.out, r"^belay \d+\.\d+\.\d+\n$")

    def test_input_and_status_pass_through_and_silence_is_no_clean_bill(self):
        self.assertEqual(self.belay("sh", "-c", "cat; exit 7", given="text"), 7)
        self.assertEqual(self.out, "text")
        self.assertIn("made no OpenCL call", self.err)

    def test_programs_that_cannot_start(self):
        self.assertEqual(self.belay("./missing"), 127)
        self.assertEqual(self.belay(self.folder), 126)

    def test_signals_pass_both_ways(self):
        script = "trap 'exit 5' TERM; echo ready; while :; do sleep 0.05; done"
        process = self.start(BELAY, "run", "sh", "-c", script)
        process.stdout.readline()
        process.terminate()
        self.assertEqual(process.wait(60), 5)
        self.assertEqual(self.belay("sh", "-c", "kill -USR2 $$"), -signal.SIGUSR2)

    def test_colour_only_on_a_terminal_and_never_under_no_color(self):
        for no_colour, is_coloured in [("", True), ("1", False)]:
            screen, terminal = pty.openpty()
            variables = {**os.environ, "TERM": "xterm", "NO_COLOR": no_colour}
            command = [BELAY, "run", SCENARIOS, "overrun"]
            subprocess.run(command, stdout=terminal, stderr=terminal, env=variables, check=True)
            self.assertEqual(b"\033[" in os.read(screen, 4096), is_coloured)
            os.close(screen)
            os.close(terminal)
        self.belay(SCENARIOS, "overrun", TERM="xterm")
        self.assertNotIn("\033", self.err)

    def test_a_prefix_with_separators_in_its_name(self):
        prefix = self.folder / "my prefix:1"
        shutil.copytree(BUILD / "bin", prefix / "bin")
        skipped = shutil.ignore_patterns("builtins", "belay-cc")
        shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True, ignore=skipped)
        self.execute(prefix / "bin/belay", "run", SCENARIOS, "overrun")
        self.only("host-out-of-bounds")


class Reports(Case):
    def test_a_finding_in_both_forms(self):
        self.assertEqual(self.belay(SCENARIOS, "overrun"), 0)
        self.assertEqual(self.out, "-30\n0\n")
        finding = self.only("host-out-of-bounds", "READ")
        self.assertEqual((finding["version"], finding["severity"]), (1, "error"))
        functions = [frame["function"] for frame in finding["stack"]]
        self.assertEqual(functions, ["read_into", "overrun", "main"])
        self.assertIn("101 bytes at 'ptr', which is a heap block of 100 bytes", self.err)
        self.assertIn("allocated at overrun (scenarios.c:", self.err)
        self.assertTrue(self.err.endswith("belay: 1 error (1 host-out-of-bounds)\n"))

    def test_a_clean_run_empties_the_file_and_says_so(self):
        self.assertEqual(self.belay("--error-exitcode=9", SCENARIOS, "overrun"), 9)
        self.assertEqual(self.belay("--error-exitcode", "9", SCENARIOS, "do_nothing"), 0)
        self.assertEqual((self.findings(), self.err), ([], "belay: no findings\n"))

    def test_a_log_takes_all_the_text(self):
        self.belay("--log=text.%r.log", SCENARIOS, "overrun", OMPI_COMM_WORLD_RANK="3")
        self.assertEqual(self.err, "")
        self.assertIn("[host-out-of-bounds]", (self.folder / "text.3.log").read_text())

    def test_repeats_fold_and_the_count_survives_a_sudden_end(self):
        self.belay(SCENARIOS, "overrun_often_and_vanish")
        self.assertEqual(self.only("host-out-of-bounds")["count"], 500)
        self.assertEqual(self.err.count("error:"), 1)

    def test_processes_share_a_file_or_have_their_own(self):
        self.belay(MOCK, SCENARIOS, "overrun_in_children")
        self.assertEqual([finding["count"] for finding in self.findings()], [50] * 4)
        self.belay(MOCK, "--json=own.%p", SCENARIOS, "overrun_in_children")
        for path in self.folder.glob("own.*"):
            self.assertEqual([f"own.{each['pid']}" for each in self.findings(path)], [path.name])
        self.assertEqual(len(list(self.folder.glob("own.*"))), 4)

    def test_names_that_are_not_utf8_stay_valid_json(self):
        odd = os.fsdecode(bytes(self.folder) + b'/"\xff\x1b\xc3\xa9')
        shutil.copy(SCENARIOS, odd)
        self.belay(odd, "overrun")
        self.assertTrue(self.findings()[0]["stack"][0]["module"].endswith('"\ufffd\x1b\xe9'))

    def test_abort_comes_after_the_finding_and_is_no_driver_crash(self):
        status = self.belay(MOCK, "--on-fault=abort", SCENARIOS, "overrun")
        self.assertEqual(status, -signal.SIGABRT)
        self.only("host-out-of-bounds")

    def test_a_kind_that_is_off_refuses_nothing(self):
        for checks in ["none", "all,-host-out-of-bounds,-uninitialized-read", "none,deadlock"]:
            self.belay(MOCK, f"--checks={checks}", SCENARIOS, "overrun")
            self.assertEqual((self.out, self.kinds()), ("0\n0\n", []))

    def check_reasons(self, driver):
        self.belay(driver, SCENARIOS, "misuse_api")
        self.assertEqual(self.kinds(), ["api-error"] * 6, self.err)
        reasons = ["'god'", "argument 1, 'n', was never set", "'n'", "48 does not divide", "16"]
        for finding, reason in zip(self.findings(), [*reasons, "missing"], strict=True):
            self.assertIn(reason, finding["message"])

    def test_failures_are_explained(self):
        self.check_reasons("--driver=belay")

    @plain_only
    def test_a_vendors_failures_are_explained(self):
        self.check_reasons(POCL)

    def test_a_user_event_that_was_released_can_never_be_set(self):
        self.belay(SCENARIOS, "abandon_user_event")
        self.assertIn("released without being set", self.only("deadlock")["message"])

    def test_a_wait_that_a_handler_might_end_is_warned_of_and_goes_on(self):
        process = self.start(BELAY, "run", SCENARIOS, "wait_with_handler")
        self.assertIn("warning: clWaitForEvents may wait for ever", process.stderr.readline())
        process.terminate()
        self.assertEqual(process.communicate(timeout=60)[0], "")

    @plain_only
    def test_the_guard_does_not_grow(self):
        self.belay(MOCK, SCENARIOS, "enqueue_a_million")
        self.assertLess(int(self.out), 4096)


class Unchecked(Case):
    def gaps(self):
        self.assertEqual(self.faults(), [])
        return [finding["title"] for finding in self.findings()]

    def test_an_unknown_extension_is_a_warning_that_leaves_the_status_alone(self):
        self.assertEqual(self.belay(MOCK, "--error-exitcode=9", SCENARIOS, "use_extensions"), 0)
        self.assertRegex(self.gaps()[0], "fetched clCreateThingMock$")
        self.assertRegex(self.err, "miss faults: host-use-after-free, host-inaccessible, invalid")
        self.assertTrue(self.err.endswith("belay: 1 warning (1 unchecked)\n"))

    def test_the_summary_tells_even_if_the_kind_is_off(self):
        self.belay(MOCK, "--checks=-unchecked", SCENARIOS, "use_extensions")
        self.assertEqual(self.err, "belay: no findings; not everything was checked\n")

    def test_nothing_is_lost_if_nothing_that_rests_on_it_was_asked_for(self):
        self.belay(MOCK, "--checks=none,api-error,unchecked", SCENARIOS, "use_extensions")
        self.assertEqual(self.err, "belay: no findings\n")

    def test_pointers_that_an_extension_gives_another_meaning(self):
        self.belay(MOCK, SCENARIOS, "use_vendors_memory")
        self.assertEqual(self.out, "0\n0\n", self.err)
        self.assertRegex(self.gaps()[0], "'host_ptr' is not checked")

    def test_kinds_that_a_vendors_device_lacks(self):
        self.belay(MOCK, "--checks=data-race", SCENARIOS, "launch_three")
        self.assertIn("kernel 'good' is not mirrored on Belay's device", self.gaps())
        self.assertIn("a kernel runs unchecked", self.gaps())

    @plain_only
    def test_a_script_that_drops_the_allocation_hooks(self):
        self.belay("env", "LD_PRELOAD=libc.so.6", SCENARIOS, "do_nothing")
        self.assertRegex(self.gaps()[0], "heap blocks are not checked")

    @plain_only
    def test_a_hook_that_gives_up_while_a_command_is_pending(self):
        self.belay(SCENARIOS, "unmap_during_fork", "pending")
        self.assertEqual(self.gaps(), ["a release of memory was not checked"])
        self.assertTrue(self.err.endswith("belay: 1 warning (1 unchecked)\n"), self.err)

    @plain_only
    def test_a_hook_that_gives_up_with_nothing_pending_has_missed_nothing(self):
        self.belay(SCENARIOS, "unmap_during_fork", "blocking")
        self.assertEqual(self.err, "belay: no findings\n")

    @plain_only
    def test_a_handler_that_interrupts_the_hook_on_mmap(self):
        self.belay(SCENARIOS, "map_in_handler")
        self.assertEqual(self.gaps(), ["the bounds of mappings are no longer checked"])

    @plain_only
    def test_a_launch_that_names_a_stale_handle_which_is_not_refused(self):
        self.belay(POCL, "--checks=-invalid-handle", SCENARIOS, "launch_after_released_event")
        self.assertEqual((self.out, self.gaps()), ("0\n", ["a kernel runs unchecked"]))

    def check_interruption(self, driver):
        process = self.start(BELAY, "run", driver, "--checks=leak", SCENARIOS, "launch_for_ever")
        self.assertEqual(process.stdout.readline(), "launched\n")
        process.terminate()
        self.out, self.err = process.communicate(timeout=60)
        self.assertRegex("\n".join(self.gaps()), "kernels in flight\n.*check for leaks")
        self.assertIn("1 launch was not known", self.err)
        self.assertIn("belay: 2 warnings (2 unchecked); the program was ended", self.err)

    def test_an_interrupted_launch_is_no_clean_bill(self):
        self.check_interruption("--driver=belay")

    @plain_only
    def test_nor_is_one_on_a_vendors_device(self):
        self.check_interruption(POCL)


class WaysIn(Case):
    @plain_only
    def test_an_extensions_call_is_no_cancellation_point(self):
        for checks in ["none", "default"]:
            self.belay(f"--checks={checks}", SCENARIOS, "look_inside_extension")
            self.assertEqual(self.out, "deferred\n", self.err)

    def test_as_a_plain_driver_bad_pages_are_refused(self):
        for size in [8 << 10, 1 << 20, 16 << 20]:
            with self.subTest(size):
                (self.folder / "found.jsonl").unlink(missing_ok=True)
                status = self.execute(
                    SCENARIOS, "read_into_bad_pages", str(size), BELAY_ERROR_EXITCODE="4"
                )
                self.assertEqual((status, self.out), (4, "0\n-30\n-30\n"))
                self.assertEqual(self.kinds(), ["host-out-of-bounds", "host-inaccessible"])

    def test_as_a_layer(self):
        layer, vendors = f"{BUILD}/lib/belay/libbelay.so", MOCK.split("=")[1]
        self.execute(
            SCENARIOS, "read_into_bad_pages", "8192", OPENCL_LAYERS=layer, OCL_ICD_VENDORS=vendors
        )
        self.assertEqual(self.kinds(), ["host-out-of-bounds", "host-inaccessible"])

    def test_a_loader_opened_by_any_name_is_guarded_once(self):
        for driver in ["--driver=belay", MOCK]:
            for name in ["libOpenCL.so", "libOpenCL.so.1", LIBRARIES / "libOpenCL.so.1"]:
                with self.subTest((driver, name)):
                    self.belay(driver, SCENARIOS, "use_loader_by_name", name)
                    self.assertEqual((self.out, self.only("invalid-handle")["count"]), ("-38\n", 1))

    def test_drivers_by_folder_by_system_and_by_a_file_as_editors_save_it(self):
        library = Path(MOCK.split("=")[1]).read_text().strip()
        (self.folder / "mock.icd").write_text(library)
        (self.folder / "saved").write_text(f"\ufeff\r\n  {library} \r\n")
        for driver in [".", "system", "saved"]:
            self.belay(
                f"--driver={driver}", SCENARIOS, "use_extensions", OCL_ICD_VENDORS=self.folder
            )
            self.assertEqual((self.out, self.kinds()), ("0\n0\n", ["unchecked"]), self.err)

    def test_a_folder_with_no_driver_is_no_clean_bill(self):
        self.belay("--driver=.", SCENARIOS, "do_nothing")
        self.assertIn("no driver could be loaded", self.only("api-error")["message"])

    def test_one_run_inside_another(self):
        self.belay(BELAY, "run", MOCK, SCENARIOS, "overrun")
        self.only("host-out-of-bounds")

    @plain_only
    def test_with_jemalloc(self):
        self.belay(SCENARIOS, "overrun", LD_PRELOAD=LIBRARIES / "libjemalloc.so.2")
        self.assertIn("heap block of 100 bytes", self.only("host-out-of-bounds")["message"])

    @plain_only
    def test_with_cpp_from_clang(self):
        program = self.folder / "app"
        source = HERE / "with_new.cpp"
        self.assertEqual(self.execute("clang++-22", "-g", source, "-o", program, "-lOpenCL"), 0)
        self.belay(program)
        self.assertEqual(self.out, "passed\nrefused\n")
        heap, stack = self.findings()
        self.assertEqual(heap["stack"][0]["function"], "list_platforms")
        self.assertIn("'narrow' of 4 bytes", stack["message"])

    @plain_only
    def test_with_address_sanitizer(self):
        program = self.folder / "app"
        flags = ["-g", "-w", "-D_GNU_SOURCE", f"-I{HERE}/../../src", "-fsanitize=address"]
        self.assertEqual(
            self.execute("cc", *flags, HERE / "scenarios.c", "-o", program, "-lOpenCL"), 0
        )
        for driver in ["--driver=belay", MOCK]:
            self.assertEqual(self.belay(driver, program, "overrun"), 0, self.err)
            self.only("host-out-of-bounds", "READ")


@plain_only
class Loaders(Case):
    def link(self, *flags):
        program = self.folder / "app"
        source = ["-w", "-D_GNU_SOURCE", f"-I{HERE}/../../src", HERE / "scenarios.c"]
        self.assertEqual(self.execute("cc", *source, "-o", program, *flags), 0, self.err)
        return program

    def check(self, expected, *words, **variables):
        """The program gets that platform, with Belay as without it."""
        variables["OCL_ICD_VENDORS"] = MOCK.split("=")[1]
        for prefix in [[], [BELAY, "run", "--driver=system"]]:
            self.execute(*prefix, *words, "name_platform", **variables)
            self.assertEqual(self.out, f"{expected} 0\n", self.err)
        self.assertEqual(self.err, "belay: no findings\n")

    def test_the_systems(self):
        self.check("Mock", SCENARIOS)

    def test_the_linkers_cache_comes_before_the_systems_folders(self):
        cached = BUNDLED / "libOpenCL.so.1"
        self.belay("--driver=system", SCENARIOS, "name_platform", BELAY_LOADER=cached)
        self.assertEqual(self.out, "Bundled 0\n", self.err)

    def test_rpath_comes_before_the_library_path_and_runpath_after(self):
        (self.folder / "lib").symlink_to(BUNDLED)
        for tags, expected in [("disable", "Bundled"), ("enable", "Mock")]:
            program = self.link("-lOpenCL", f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/lib")
            self.check("Bundled", program)
            self.check(expected, program, LD_LIBRARY_PATH=LIBRARIES)

    def test_a_library_path_that_a_script_sets(self):
        script = f'LD_LIBRARY_PATH="{BUNDLED}:$LD_LIBRARY_PATH" exec "$@"'
        self.check("Bundled", "sh", "-c", script, "sh", SCENARIOS)

    def test_one_that_is_preloaded(self):
        self.check("Bundled", SCENARIOS, LD_PRELOAD=BUNDLED / "libOpenCL.so.1")

    def test_one_under_another_name(self):
        self.check("Bundled", self.link(f"-L{BUNDLED}", "-lOpenCL-own", f"-Wl,-rpath,{BUNDLED}"))

    def test_one_that_a_plug_in_links(self):
        plug_in = self.link("-shared", "-fPIC", "-lOpenCL", f"-Wl,-rpath,{BUNDLED}")
        host = (
            "import ctypes, sys;"
            "words = (ctypes.c_char_p * 3)(b'', sys.argv[2].encode());"
            "ctypes.CDLL(sys.argv[1]).main(2, words)"
        )
        self.check("Bundled", sys.executable, "-c", host, plug_in)

    def test_handles_with_no_table_to_look_at(self):
        for fault in ["icd2", "no-icd"]:
            self.check("Bundled", SCENARIOS, LD_LIBRARY_PATH=BUNDLED, MOCK_FAULT=fault)

    def test_a_kernel_that_is_used_through_two(self):
        self.belay(POCL, SCENARIOS, "mix_loaders", LIBRARIES / "libOpenCL.so.1")
        self.assertEqual((self.out, self.err), ("2\n", "belay: no findings\n"))


class Vendors(Case):
    def test_an_empty_slot_is_an_error_not_a_crash(self):
        self.belay(MOCK, SCENARIOS, "use_new_function", MOCK_FAULT="old")
        self.assertIn("does not have this function", self.only("api-error")["message"])

    def test_a_forked_child_is_kept_off_its_parents_gpu_queue(self):
        self.belay(MOCK, SCENARIOS, "finish_in_child", MOCK_FAULT="gpu")
        self.assertEqual(self.out, "inherited -36\nown 0\nparent 0\n", self.err)
        self.assertIn("a forked child cannot use its parent's queue", self.err)
        self.belay(MOCK, SCENARIOS, "finish_in_child")
        self.assertEqual(self.out, "inherited 0\nown 0\nparent 0\n", self.err)
        self.assertEqual(self.kinds(), [])

    @plain_only
    def test_exit_from_a_handler_that_interrupts_a_call(self):
        for _ in range(10):
            status = self.belay(MOCK, "--checks=all", SCENARIOS, "exit_in_handler")
            self.assertEqual(status, signal.SIGALRM, self.err)

    def test_the_hosts_signals_stay_its_own_and_the_drivers_handler_still_works(self):
        self.belay(MOCK, SCENARIOS, "keep_signals", MOCK_FAULT="signals")
        self.assertEqual(self.out, "5 kept, 5 taken\n", self.err)

    @plain_only
    def test_a_crash_in_a_call(self):
        for wrapper in [[], ["sh", "-c", '"$@"; true', "sh"]]:
            self.belay(MOCK, *wrapper, SCENARIOS, "launch_three", MOCK_FAULT="crash-in-call")
            message = self.only("driver-crash", "BUILD")["message"]
            for part in ["SIGSEGV", "address 0x8", "mock_crash (mock_driver.c:", "rip ", "libmock"]:
                self.assertIn(part, message)
            self.assertRegex(message, r"(?s)in progress:\s+clBuildProgram.*last calls.*WithSource")

    @plain_only
    def test_a_crash_with_no_tracer(self):
        status = self.belay(
            MOCK, "--crash-stacks=no", SCENARIOS, "launch_three", MOCK_FAULT="crash-in-call"
        )
        self.assertEqual(status, -signal.SIGSEGV)
        self.assertIn("was not traced", self.only("driver-crash", "BUILD")["message"])

    @plain_only
    def test_a_crash_on_the_drivers_thread_is_pinned_by_sync(self):
        self.belay(MOCK, SCENARIOS, "launch_three", MOCK_FAULT="crash-on-thread")
        self.assertRegex(self.only("driver-crash")["message"], r"(?s)flight.*'good'.*'bad'.*'good'")
        self.belay(MOCK, "--sync", SCENARIOS, "launch_three", MOCK_FAULT="crash-on-thread")
        self.only("driver-crash", "BAD")

    @plain_only
    def test_the_programs_own_crash_is_not_the_drivers(self):
        for words in [[], ["in a callback"]]:
            status = self.belay(MOCK, SCENARIOS, "crash_in_own_code", *words)
            self.assertEqual((status, self.kinds()), (-signal.SIGSEGV, []))

    def test_a_late_error_is_pinned_by_sync(self):
        self.belay(MOCK, SCENARIOS, "launch_three", MOCK_FAULT="late-error")
        self.only("api-error", "FINISH")
        self.belay(MOCK, "--sync", SCENARIOS, "launch_three", MOCK_FAULT="late-error")
        self.only("api-error", "BAD")

    def test_a_hang_is_named_and_an_interrupt_says_what_ran(self):
        words = [BELAY, "run", MOCK, "--kernel-timeout=200ms", SCENARIOS, "launch_three"]
        process = self.start(*words, MOCK_FAULT="hang")
        deadline = time.monotonic() + 60
        while not self.faults() and time.monotonic() < deadline:
            time.sleep(0.05)
        process.terminate()
        self.out, self.err = process.communicate(timeout=60)
        message = self.only("driver-hang", "BAD")["message"]
        self.assertRegex(message, "'bad'.*1 later command waits for it; clFinish is blocked")
        self.assertRegex(self.err, r"(?s)interrupted.*clFinish on thread.*'bad'")
        self.assertEqual(process.returncode, -signal.SIGTERM)


if __name__ == "__main__":
    unittest.main()
