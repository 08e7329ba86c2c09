"""A launch that waits for ever is named by default, and is not stopped."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BELAY = Path(os.environ["BELAY_BUILD"]) / "bin/belay"


class Waiting(unittest.TestCase):
    def test_a_wait_for_other_groups_is_named(self):
        program = Path(self.enterContext(tempfile.TemporaryDirectory())) / "case"
        source = HERE / "kinds/spin-until-all-groups-arrive.c"
        subprocess.run(["cc", f"-I{HERE}", source, "-o", program, "-lOpenCL"], check=True)
        process = subprocess.Popen(
            [BELAY, "run", "timeout", "60", program],
            env={**os.environ, "CASE_DIR": str(source.parent), "BELAY_THREADS": "2"},
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.terminate)
        assert process.stderr
        report = "".join(process.stderr.readline() for _ in range(5))
        self.assertIn("warning: endless wait in kernel 'meet' [kernel-timeout]", report)
        self.assertIn("while (atomic_add(arrived, 0)", report)
        self.assertIn("510 of the 512 work-groups cannot start", report)
        self.assertIsNone(process.poll())


if __name__ == "__main__":
    unittest.main()
