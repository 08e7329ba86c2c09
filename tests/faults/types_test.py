"""type-mismatch finds the marked lines of types/ and no others, however the host was compiled."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BELAY = Path(os.environ["BELAY_BUILD"]) / "bin/belay"


class Shapes(unittest.TestCase):
    def check(self, name, *compiler, options=()):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source, program, report = HERE / "types" / name, folder / "case", folder / "found.jsonl"
        subprocess.run(
            [*compiler, "-g", f"-I{HERE}", source, "-o", program, "-lOpenCL"], check=True
        )
        run = subprocess.run(
            [BELAY, "run", "--checks=type-mismatch", f"--json={report}", *options, program],
            env={**os.environ, "CASE_DIR": str(source.parent)},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(run.stdout, "ok\n", run.stderr)
        lines = source.read_text().splitlines()
        marked = {number for number, line in enumerate(lines, 1) if line.endswith("// MISMATCH")}
        hidden = {n for n, line in enumerate(lines, 1) if line.endswith("// MISMATCH at -O0")}
        marked |= hidden
        found = set() if "-O0" in compiler else hidden
        for finding in map(json.loads, report.read_text().splitlines()):
            self.assertEqual(finding["kind"], "type-mismatch", run.stderr)
            stack = tuple(f["line"] for f in finding["stack"] if f.get("file", "").endswith(name))
            found |= marked.intersection(stack) or {stack}
        self.assertEqual(found, marked, run.stderr)

    def test_gcc(self):
        self.check("shapes.c", "cc", "-O0")

    def test_gcc_optimised(self):
        self.check("shapes.c", "cc", "-O2", "-fno-optimize-sibling-calls")

    def test_clang_optimised(self):
        self.check("shapes.c", "clang-22", "-O2", "-fno-optimize-sibling-calls")

    def test_on_a_vendors_driver(self):
        self.check("shapes.c", "cc", "-O1", options=["--driver=/etc/OpenCL/vendors/pocl.icd"])

    def test_without_debug_information_it_says_so_once(self):
        program = Path(self.enterContext(tempfile.TemporaryDirectory())) / "case"
        source = HERE / "kinds/doubles-in-float-buffer.c"
        subprocess.run(["cc", f"-I{HERE}", source, "-o", program, "-lOpenCL"], check=True)
        for checks, count in ("type-mismatch", 1), ("default", 0):
            words = [BELAY, "run", f"--checks={checks}", program]
            said = subprocess.run(words, capture_output=True, text=True, check=False).stderr
            self.assertEqual(said.count("has debug information"), count, said)

    def test_cpp(self):
        self.check("wrapped.cpp", "clang++-22", "-O0")

    def test_cpp_optimised(self):
        self.check("wrapped.cpp", "clang++-22", "-O2")


if __name__ == "__main__":
    unittest.main()
