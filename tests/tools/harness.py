"""What the tests of the tools share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BELAY_BUILD"])
HERE = Path(__file__).resolve().parent
BELAY = BUILD / "bin/belay"
SUBJECT = BUILD / "tests/tools/tools_subject"
IS_SANITIZED = bool(os.environ.get("BELAY_SANITIZE"))


def line_of(words):
    """The number of the first line of subject.c that has these words."""
    lines = (HERE / "subject.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


def read_findings(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def drivers(self):
        yield "belay"
        if IS_SANITIZED:
            self.skipTest("not on PoCL, whose LLVM leaks and is slow under the sanitizers")
        yield "/etc/OpenCL/vendors/pocl.icd"

    def call(self, *words, status=0, feed="", folder=None, **variables):
        done = subprocess.run(
            [str(word) for word in words],
            input=feed,
            capture_output=True,
            text=True,
            cwd=folder or self.folder,
            env=os.environ | variables,
            timeout=300,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done
