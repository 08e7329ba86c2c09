"""Each diagnosis of `belay doctor`, against a broken installation that is built here."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
BUILD = Path(os.environ["BELAY_BUILD"])
BELAY = BUILD / "bin/belay"
UNSHARE = ["unshare", "--map-root-user", "--mount"]
CAN_MOUNT = subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def compile_library(path, *arguments):
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=300", f"-Wl,-soname,{path.name}"]
    subprocess.run([os.environ["CC"], *flags, "-o", path, *arguments], check=True)
    return path


def make_helper(path, fault="", step="", version=None):
    flags = [f'-DFAULT="{fault}"', f'-DFAULT_STEP="{step}"']
    if version:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name("versions").write_text(f"{version} {{ global: helper_pass; }};")
        flags.append(f"-Wl,--version-script={path.with_name('versions')}")
    return compile_library(path, HERE / "fake_helper.c", *flags)


def loader_lists_a_platform(vendors):
    environment = os.environ | {"OCL_ICD_VENDORS": str(vendors)}
    return (
        b"Platform" in subprocess.run(["clinfo", "-l"], env=environment, capture_output=True).stdout
    )


class DoctorTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.vendors = self.root / "vendors"
        self.vendors.mkdir()
        self.variables = {"OCL_ICD_VENDORS": self.vendors, "XDG_CACHE_HOME": self.root}
        # The doctor frees nothing by design, and a leak report at a probe's exit looks like a hang.
        self.variables["ASAN_OPTIONS"] = "detect_leaks=0"

    def install(self, name="a", helper_name=None, flags=(), **fault):
        """A driver and its helper in a tree of their own, and an .icd file for them."""
        helper = make_helper(self.root / name / (helper_name or f"libhelper-{name}.so"), **fault)
        driver = compile_library(
            self.root / name / "libdriver.so",
            *[HERE / "fake_driver.c", helper, "-Wl,-rpath,$ORIGIN,--enable-new-dtags", *flags],
        )
        self.register(f"{driver}\n".encode(), name)
        return driver, helper

    def register(self, contents, name="a"):
        icd = self.vendors / f"{name}.icd"
        icd.write_bytes(contents)
        icd.chmod(0o644)
        return icd

    def run_doctor(self, *options, setup=None):
        command = [BELAY, "doctor", *options]
        if setup:
            unprivileged = 'exec setpriv --bounding-set=-all --inh-caps=-all "$@"'
            command = [*UNSHARE, "sh", "-ec", f"{setup}; {unprivileged}", "sh", *command]
        return subprocess.run(
            command, env=self.variables, cwd=self.root, capture_output=True, text=True, timeout=100
        )

    def diagnose(self, status, *options, setup=None):
        """Every problem by its kind, but for those that the machine itself may have."""
        done = self.run_doctor("--json", *options, setup=setup)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.report = json.loads(done.stdout)
        lists = [self.report["problems"], *(d["problems"] for d in self.report["drivers"])]
        self.problems = {p["kind"]: p for problems in lists for p in problems}
        self.assertTrue(all(p["message"] and p["fix"] for p in self.problems.values()))
        return set(self.problems) - {"several-loaders", "device-permission"}

    def expect(self, kind, status, *words, options=()):
        self.assertEqual(self.diagnose(status, *options), {kind})
        for word in words:
            self.assertIn(str(word), self.problems[kind]["message"])

    def apply_fix(self, kind):
        fix = self.problems[kind]["fix"].replace("sudo ", "")
        subprocess.run(["sh", "-ec", fix], check=True, stdout=subprocess.DEVNULL)

    def statuses(self):
        return [driver["status"] for driver in self.report["drivers"]]

    def test_belay_itself_is_healthy(self):
        self.variables["OCL_ICD_VENDORS"] = BUILD / "icd"
        self.assertEqual(self.diagnose(0), set())
        self.assertEqual(self.statuses(), ["ok"])
        self.assertEqual(len(self.report["drivers"][0]["devices"]), 1)
        self.assertIn("Drivers that work: 1 of 1.", self.run_doctor().stdout)

    def test_a_driver_whose_handles_have_only_tags_works_by_itself(self):
        self.install(flags=["-DICD2"])
        # Whether it works through the loader too depends on that one's age.
        (driver,) = json.loads(self.run_doctor("--json").stdout)["drivers"]
        self.assertEqual(driver["devices"], ["Fake"])
        self.assertNotIn("driver-crash", [problem["kind"] for problem in driver["problems"]])

    def test_variables_choose_drivers_as_for_the_loader(self):
        driver, _ = self.install()
        self.register(b"/nowhere.so", "b")
        for chosen in (self.vendors / "a.icd", "a.icd", driver):
            self.variables |= {"OCL_ICD_VENDORS": chosen, "OPENCL_VENDOR_PATH": self.vendors}
            self.assertEqual(self.diagnose(0), set())
            self.assertEqual(self.report["drivers"][0]["devices"], ["Fake"])
        self.variables["OCL_ICD_FILENAMES"] = "/nowhere.so"
        self.expect("ignored-variable", 0, "OCL_ICD_FILENAMES")

    def test_no_loader_and_several(self):
        self.install()
        self.diagnose(0)
        system_loader = self.report["loader"]
        self.variables["LD_LIBRARY_PATH"] = self.root
        shutil.copy(system_loader, self.root / "libOpenCL.so.1")
        self.diagnose(0)
        self.assertEqual(self.report["loader"], str(self.root / "libOpenCL.so.1"))
        self.assertIn(system_loader, json.dumps(self.report["problems"]))
        self.assertIn("several-loaders", self.problems)
        (self.root / "libOpenCL.so.1").write_text("")
        self.expect("no-loader", 1, "file too short")
        self.assertEqual(self.problems["no-loader"]["fix"], "unset LD_LIBRARY_PATH")

    def test_loader_of_the_khronos_family(self):
        driver, _ = self.install()
        self.diagnose(0)
        # The doctor tells loaders apart by the variables that they name.
        code = Path(self.report["loader"]).read_bytes()
        for name in (b"OCL_ICD_DEBUG", b"OCL_ICD_PLATFORM_SORT"):
            code = code.replace(name, name.lower())
        (self.root / "libOpenCL.so.1").write_bytes(code)
        self.variables["LD_LIBRARY_PATH"] = self.root
        self.expect("vendors-without-slash", 0, "CUDA")
        self.variables["OCL_ICD_VENDORS"] = f"{self.vendors}/"
        self.register(bytes(driver) + b"\n\n")
        self.expect("icd-extra-lines", 1)

    def test_no_drivers_and_a_duplicate(self):
        self.expect("no-drivers", 1, self.vendors)
        driver, _ = self.install()
        driver.with_name("link.so").symlink_to(driver)
        self.register(bytes(driver.with_name("link.so")), "b")
        self.expect("duplicate-driver", 0, "a.icd")
        self.apply_fix("duplicate-driver")
        self.assertEqual(self.diagnose(0), set())

    def test_icd_text_that_the_loader_refuses(self):
        name = bytes(self.install("it's here")[0])
        for kind, contents in [
            ("icd-crlf", name + b"\r\n"),
            ("icd-bom", b"\xef\xbb\xbf" + name),
            ("icd-bom", name.decode().encode("utf-16")),
            ("icd-whitespace", name + b" \n"),
            ("icd-whitespace", b"\n" + name),
        ]:
            self.register(contents, "it's here")
            self.assertFalse(loader_lists_a_platform(self.vendors))
            self.expect(kind, 1)
            self.assertEqual(self.statuses(), ["broken"])
            self.apply_fix(kind)
            self.assertTrue(loader_lists_a_platform(self.vendors))
        self.register(name + b"\n\n", "it's here")
        self.assertEqual(self.diagnose(0), set())

    def test_icd_empty_unreadable_or_writable(self):
        self.install()
        icd = self.vendors / "a.icd"
        icd.chmod(0o666)
        self.expect("icd-world-writable", 0)
        self.register(b" \n")
        self.expect("icd-empty", 1)
        icd.unlink()
        icd.symlink_to("gone")
        self.expect("icd-unreadable", 1, "No such file")

    def test_library_missing_foreign_or_no_driver(self):
        driver, helper = self.install()
        code = driver.read_bytes()
        driver.write_bytes(code[:4] + b"\x01" + code[5:])
        self.expect("wrong-architecture", 1, "32-bit")
        driver.write_bytes(code[:18] + b"\xb7" + code[19:])
        self.expect("wrong-architecture", 1, "another processor")
        driver.write_text("text")
        self.expect("load-failure", 1, "file too short")
        driver.write_bytes(helper.read_bytes())
        self.expect("driver-error", 1, "clIcdGetPlatformIDsKHR")
        self.register(b"lib\xff\x1b[2J.so")
        self.expect("missing-library", 1, "lib\ufffd")

    def test_dependency_or_symbol_version_missing(self):
        _, helper = self.install(version="NEW")
        make_helper(helper, version="OLD")
        self.expect("missing-symbol-version", 1, "NEW")
        helper.unlink()
        self.expect("missing-dependency", 1, helper.name)

    @unittest.skipIf(os.environ["BELAY_SANITIZE"], "the sanitizers load libstdc++ themselves")
    def test_driver_needs_a_newer_cxx_runtime(self):
        _, helper = self.install(helper_name="libstdc++.so.6", version="GLIBCXX_9.9")
        self.expect("missing-symbol-version", 0, "C++ programs", "GLIBCXX_9.9")
        self.assertIn(str(helper), self.problems["missing-symbol-version"]["fix"])

    def test_mixed_install(self):
        _, own = self.install(version="NEW")
        other = make_helper(self.root / "other" / own.name, "crash", "build", "NEW")
        self.variables["LD_LIBRARY_PATH"] = f"{other.parent}:/kept"
        self.assertEqual(self.diagnose(1), {"mixed-install", "driver-crash"})
        self.assertIn(f"{other} from another install", self.problems["mixed-install"]["message"])
        self.assertEqual(self.problems["mixed-install"]["fix"], "export LD_LIBRARY_PATH=/kept")
        make_helper(other, version="OLD")
        self.assertEqual(self.diagnose(1), {"mixed-install", "missing-symbol-version"})
        self.variables["LD_LIBRARY_PATH"] = f"{own.parent}:{other.parent}"
        self.assertEqual(self.diagnose(0), set())

    def test_empty_library_path_element(self):
        self.install()
        for value in (":/a", "/a:", "/a::/a"):
            self.variables["LD_LIBRARY_PATH"] = value
            self.expect("empty-library-path-element", 0)

    def test_two_llvms(self):
        self.install("a", "libLLVM-1.so")
        self.assertEqual(self.diagnose(0), set())
        self.install("b", "libLLVM-2.so")
        self.expect("two-llvms", 0, "libLLVM-1.so", "libLLVM-2.so")

    def test_llvm_linked_into_another_library(self):
        self.install("a", "libLLVM-1.so")
        _, helper = self.install("b")
        llvm = self.root / "llvm.c"
        llvm.write_text("void _ZN4llvm2cl6Option11addArgumentEv(void) {}")
        (self.root / "hide").write_text("{ local: _ZN4llvm*; };")
        sources = [HERE / "fake_helper.c", llvm]
        compile_library(helper, *sources, f"-Wl,--version-script={self.root / 'hide'}")
        self.assertEqual(self.diagnose(0), set())
        compile_library(helper, *sources)
        self.expect("two-llvms", 0, "libLLVM-1.so", helper.name)

    def test_crash_hang_and_error_name_their_step(self):
        self.install("good")
        _, helper = self.install()
        for step in ("load", "list", "context", "build", "run", "exit"):
            make_helper(helper, "crash", step)
            self.expect("driver-crash", 1, "SIGSEGV", f"the {step} step", helper)
            self.assertEqual(self.statuses(), ["broken", "ok"])
        make_helper(helper, "hang", "run")
        self.expect("driver-hang", 1, "the run step", helper, options=["--timeout=2"])
        for fault, step, kind, status, words in [
            ("exit", "build", "driver-crash", 1, "status 7, at the build step"),
            ("fail", "context", "driver-error", 1, "clCreateContext gave error -5"),
            ("fail", "check", "wrong-result", 1, "wrote 0, not 1"),
            ("fail", "devices", "no-devices", 0, "no device"),
            ("fail", "extensions", "hidden-driver", 1, "1 of the 2"),
            ("handler", "context", "signal-handlers", 0, "SIGXCPU"),
        ]:
            make_helper(helper, fault, step)
            self.expect(kind, status, words)

    def test_drivers_that_fail_only_together(self):
        for name in "ab":
            self.install(name, fault="jealous", step="context")
        self.expect("driver-crash", 1, "together", "SIGABRT")
        self.assertEqual(self.statuses(), ["ok", "ok"])

    @unittest.skipUnless(CAN_MOUNT, "needs a mount namespace")
    def test_folders_and_device_nodes(self):
        self.install()
        (self.root / "mount").mkdir()
        self.variables |= {"XDG_CACHE_HOME": self.root / "mount/x", "TMPDIR": self.root / "mount"}
        for option, flaw in (("ro", "read-only"), ("noexec", "noexec")):
            kinds = self.diagnose(0, setup=f"mount -t tmpfs -o {option} none mount")
            self.assertEqual(kinds, {f"cache-{flaw}", f"temporary-{flaw}"})
        self.diagnose(
            0, setup="mount -t tmpfs none /dev; : >/dev/null; : >/dev/kfd; chmod 0 /dev/kfd"
        )
        self.assertIn("/dev/kfd", self.problems["device-permission"]["message"])

    def test_mistyped_option(self):
        done = self.run_doctor("--jsno")
        self.assertEqual(done.returncode, 2)
        self.assertIn("did you mean '--json'", done.stderr)
        for word in ("json", "--timeout=0", "--timeout=1.5", "--timeout=3601", "--timeout=off"):
            self.assertEqual(self.run_doctor(word).returncode, 2)


if __name__ == "__main__":
    unittest.main()
