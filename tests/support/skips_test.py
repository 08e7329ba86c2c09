"""A skipped test must exit with 77, and a failure must never hide behind that."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

OUTCOMES = Path(os.environ["BELAY_BUILD"]) / "tests/support/support_outcomes"
RUNNER = Path(__file__).with_name("unittests.py")
SCRIPT = """
import unittest
class Base(unittest.TestCase):
    def test_passes(self): pass
class Derived(Base):
    @unittest.skip("for show")
    def test_skips(self): pass
class Together(unittest.TestCase):
    @classmethod
    def setUpClass(cls): pass
    def test_fails(self): self.fail()
    def test_skips(self): self.skipTest("for show")
"""


class SkipsTest(unittest.TestCase):
    def test_cmocka(self):
        for letters, status in {"pp": 0, "psp": 77, "sf": 1, "f" * 77: 1, "f" * 256: 1}.items():
            done = subprocess.run([OUTCOMES, letters], capture_output=True)
            self.assertEqual(done.returncode, status, letters)

    def test_unittest(self):
        script = Path(self.enterContext(tempfile.TemporaryDirectory())) / "some_test.py"
        script.write_text(SCRIPT)
        runner = [sys.executable, "-B", str(RUNNER), str(script)]
        statuses = {
            name: subprocess.run([*runner, name], capture_output=True).returncode
            for name in subprocess.check_output(runner, text=True).split(";")
        }
        passes = {"Base.test_passes": 0, "Derived.test_passes": 0}
        self.assertEqual(statuses, passes | {"Derived.test_skips": 77, "Together": 1})
