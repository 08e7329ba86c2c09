"""--imitate and `belay doctor --describe`, as a user meets them."""

import json
import re
from pathlib import Path

from tests.tools.harness import BELAY, BUILD, IS_SANITIZED, ToolTest, read_findings

FIXTURE = Path(__file__).resolve().parent / "fixtures/format-1.device"
LOCK_STEP = BUILD / "tests/imitate/imitate_lock_step"
LIMITS = BUILD / "tests/imitate/imitate_limits"


class ImitateTest(ToolTest):
    def write(self, text, name="some.device"):
        path = self.folder / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def answers(self, device, **variables):
        """What Belay's device says of itself, through the doctor."""
        done = self.call(BELAY, "doctor", "--describe", BELAY_IMITATE=str(device), **variables)
        lines = (self.folder / done.stdout.strip()).read_text().splitlines()
        return dict([*line.split(" ", 1), ""][:2] for line in lines if line.startswith("CL_"))

    def complaint(self, text):
        return self.call(BELAY, "run", f"--imitate={self.write(text)}", "true", status=2).stderr


class Descriptions(ImitateTest):
    def test_nvidia(self):
        answers = self.answers("nvidia")
        self.assertEqual(answers["CL_DEVICE_NAME"], "NVIDIA H200 (imitated by Belay)")
        self.assertEqual(answers["CL_DEVICE_TYPE"], "CL_DEVICE_TYPE_GPU")
        self.assertEqual(answers["CL_DEVICE_VENDOR_ID"], "0x10de")
        self.assertEqual(answers["CL_DEVICE_MAX_WORK_ITEM_SIZES"], "1024 1024 64")
        self.assertEqual(answers["CL_DEVICE_MAX_COMPUTE_UNITS"], "132")
        self.assertEqual(answers["CL_DEVICE_WARP_SIZE_NV"], "32")
        self.assertEqual(answers["CL_DEVICE_MAX_NUM_SUB_GROUPS"], "0")
        self.assertNotRegex(answers["CL_DEVICE_EXTENSIONS"], "fp16|subgroup|il_program")

    def test_the_stored_format(self):
        answers = self.answers(FIXTURE)
        self.assertEqual(answers["CL_DEVICE_VENDOR"], "Acme Graphics")
        self.assertEqual(answers["CL_DEVICE_VERSION"], "OpenCL 1.2 Acme")
        self.assertEqual(answers["CL_DEVICE_LOCAL_MEM_SIZE"], "16384")
        self.assertEqual(answers["CL_DEVICE_MAX_WORK_ITEM_SIZES"], "256 128 16")
        self.assertEqual(answers["CL_DEVICE_SVM_CAPABILITIES"], "")
        self.assertEqual(answers["CL_DEVICE_DOUBLE_FP_CONFIG"], "")
        self.assertNotIn("0xc00000", answers["CL_DEVICE_OPENCL_C_ALL_VERSIONS"])
        self.assertEqual(
            answers["CL_DEVICE_EXTENSIONS"].split(),
            ["cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_icd"],
        )

    def test_it_claims_no_more_than_belay_has(self):
        own = self.answers("none")
        answers = self.answers(
            self.write(
                "CL_DEVICE_VERSION OpenCL 2.1 Acme\nCL_DEVICE_MAX_WORK_GROUP_SIZE 8192\n"
                "CL_DEVICE_LOCAL_MEM_SIZE 1 GiB\nCL_DEVICE_GLOBAL_MEM_SIZE 99999 GiB\n"
                "CL_DEVICE_OPENCL_C_FEATURES __opencl_c_pipes:0xc00000 __opencl_c_images:0xc00000\n"
                "CL_DEVICE_SVM_CAPABILITIES CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | "
                "CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS\n"
            )
        )
        for key in "VERSION MAX_WORK_GROUP_SIZE LOCAL_MEM_SIZE GLOBAL_MEM_SIZE".split():
            self.assertEqual(answers[f"CL_DEVICE_{key}"], own[f"CL_DEVICE_{key}"])
        self.assertEqual(answers["CL_DEVICE_SVM_CAPABILITIES"], own["CL_DEVICE_SVM_CAPABILITIES"])
        self.assertEqual(answers["CL_DEVICE_OPENCL_C_FEATURES"], "__opencl_c_images:0xc00000")

    def test_without_a_list_the_extensions_follow_from_other_answers(self):
        text = "CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF 0\nCL_DEVICE_MAX_NUM_SUB_GROUPS 0\n"
        extensions = self.answers(self.write(text))["CL_DEVICE_EXTENSIONS"]
        self.assertIn("cl_khr_fp64", extensions)
        self.assertNotRegex(extensions, "fp16|subgroup")

    def test_as_clinfo_and_editors_write_it(self):
        path = self.write(
            "\ufeff#PLATFORMS 1\r\n  CL_PLATFORM_NAME   Acme\r\n\r\n"
            "[ACME/0]    CL_DEVICE_LOCAL_MEM_SIZE\t 48 KiB  # measured\r\n"
            "[ACME/0]    CL_DEVICE_BOARD_NAME_AMD   Some board\r\n"
            "[ACME/0]    CL_DEVICE_MAX_SAMPLERS   <printDeviceInfo:9: error -30>\r\n"
            "cl_device_max_constant_args = 0x9"
        )
        answers = self.answers(path)
        self.assertEqual(answers["CL_DEVICE_LOCAL_MEM_SIZE"], "49152")
        self.assertEqual(answers["CL_DEVICE_MAX_CONSTANT_ARGS"], "9")

    def test_mistakes_name_their_line(self):
        for line, words in [
            ("CL_DEVICE_LOCAL_MEM_SIZ 1", "did you mean 'CL_DEVICE_LOCAL_MEM_SIZE'"),
            ("CL_DEVICE_LOCAL_MEM_SIZE 49,152", "is not a whole number"),
            ("CL_DEVICE_LOCAL_MEM_SIZE 99999999999999999999", "is not a whole number"),
            ("CL_DEVICE_MAX_WORK_GROUP_SIZE 0", "is not from 1 to"),
            ("CL_DEVICE_MAX_WORK_ITEM_SIZES 1 1", "three whole numbers"),
            ("CL_DEVICE_TYPE graphics", "is not one of CL_DEVICE_TYPE_DEFAULT"),
            ("CL_DEVICE_VERSION 3.0", "such as 'OpenCL 1.2'"),
            ("CL_DEVICE_NAME Other", "also on line 1"),
            ("BELAY_LOCK_STEP_WIDTH 24", "is not one of 1, 4"),
            ("BELAY_DEVICE_FORMAT 2", "upgrade Belay"),
        ]:
            with self.subTest(line):
                complaint = self.complaint(f"CL_DEVICE_NAME One\n\n{line}\n")
                self.assertRegex(complaint, rf"some\.device:3: .*{re.escape(words)}")

    def test_files_that_are_no_description(self):
        self.assertIn("describes nothing", self.complaint("# empty\n"))
        self.assertIn("larger than 256 KiB", self.complaint("#\n" * 200000))
        self.assertIn("UTF-16", self.complaint("CL_DEVICE_NAME x".encode("utf-16")))
        done = self.call(BELAY, "run", "--imitate=nvidea", "true", status=2)
        self.assertIn("is not nvidia, minimum or a readable file", done.stderr)

    def test_describing_keeps_an_edited_file(self):
        first = Path(self.call(BELAY, "doctor", "--describe", "made").stdout.strip())
        self.assertEqual(self.call(BELAY, "doctor", "--describe", "made").stdout, f"{first}\n")
        (self.folder / first).write_text("edited")
        second = Path(self.call(BELAY, "doctor", "--describe", "made").stdout.strip())
        self.assertEqual(second.name, f"{first.stem}-2.device")
        self.assertEqual((self.folder / first).read_text(), "edited")

    def test_another_driver_there_and_back(self):
        if IS_SANITIZED:
            self.skipTest("PoCL leaks")
        pocl = "/etc/OpenCL/vendors/pocl.icd"
        path = self.call(BELAY, "doctor", "--describe", OCL_ICD_VENDORS=pocl).stdout.strip()
        answers = self.answers(path)
        for key in "CL_DEVICE_VENDOR", "CL_DEVICE_VERSION", "CL_DEVICE_MAX_PARAMETER_SIZE":
            self.assertIn(f"\n{key} {answers[key]}\n", (self.folder / path).read_text())


class Limits(ImitateTest):
    def test_nvidia(self):
        done = self.call(BELAY, "run", "--imitate=nvidia", LIMITS, "nvidia")
        self.assertIn("2048 work-items, but the imitated NVIDIA H200 allows 1024", done.stderr)

    def test_minimum_as_an_ordinary_driver(self):
        self.call(LIMITS, "minimum", BELAY_IMITATE="minimum")

    def test_builds_are_cached_apart(self):
        cache = str(self.folder / "cache")
        self.call(LIMITS, "minimum", status=None, XDG_CACHE_HOME=cache)
        self.call(LIMITS, "minimum", BELAY_IMITATE="minimum", XDG_CACHE_HOME=cache)


class LockStep(ImitateTest):
    def run_kernels(self, width, *words, options=(), status=0):
        device = self.write(f"BELAY_LOCK_STEP_WIDTH {width}\n")
        command = [BELAY, "run", f"--imitate={device}", *options, LOCK_STEP, width, *words]
        return self.call(*command, status=status)

    def test_warps(self):
        done = self.call(BELAY, "run", "--imitate=nvidia", LOCK_STEP, 32, "123")
        self.assertIn("belay: no findings", done.stderr)

    def test_they_need_it(self):
        done = self.call(BELAY, "run", "--simd=off", LOCK_STEP, 32, "1", "butterfly", status=1)
        self.assertIn("butterfly is wrong", done.stderr)

    def test_on_the_narrowest_registers(self):
        self.run_kernels(32, "2", options=["--simd=off"])

    def test_other_widths(self):
        self.run_kernels(64, "2")
        self.run_kernels(4, "1")

    def test_under_the_costly_checks(self):
        self.run_kernels(32, "2", options=["--checks=all"])

    def test_a_kernel_that_cannot_keep_step_says_so(self):
        done = self.run_kernels(32, "1", "wide_integers", "-DWIDE")
        self.assertIn("'wide_integers' does not run in lock-step [unchecked]", done.stderr)

    def test_unoptimised(self):
        self.run_kernels(32, "2", "l*", "-cl-opt-disable")

    def test_races_are_still_reported_and_replayed(self):
        found, again = self.folder / "found.jsonl", self.folder / "again.jsonl"
        options = ["--checks=all", f"--json={found}", "--capture=captures"]
        self.run_kernels(32, "2", "last_warp_reduction", options=options)
        self.assertEqual({finding["kind"] for finding in read_findings(found)}, {"data-race"})
        (self.folder / "some.device").unlink()
        self.call(BELAY, "replay", f"--json={again}", next((self.folder / "captures").iterdir()))
        messages = [
            sorted(json.dumps([each["message"], each["kernel"]]) for each in read_findings(path))
            for path in (found, again)
        ]
        self.assertEqual(*messages)
