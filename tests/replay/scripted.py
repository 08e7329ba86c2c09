"""What the tests of capturing, replaying, mirroring and comparing share."""

import os
import shlex
from pathlib import Path

from tests.tools.harness import BELAY, BUILD, IS_SANITIZED, ToolTest, read_findings

HERE = Path(__file__).resolve().parent
SUBJECT = BUILD / "tests/replay/replay_subject"
VENDOR = os.environ.get("BELAY_TEST_VENDOR", "/etc/OpenCL/vendors/pocl.icd")


class ScriptedTest(ToolTest):
    def vendor(self):
        if IS_SANITIZED:
            self.skipTest("not on PoCL, whose LLVM leaks and is slow under the sanitizers")
        return f"--driver={VENDOR}"

    def both_drivers(self):
        yield "--driver=belay"
        yield self.vendor()

    def belay(self, command, *words, status=0, **variables):
        """Gives the process, with the findings that accuse it and those that are gaps."""
        report = self.folder / "findings.jsonl"
        report.unlink(missing_ok=True)
        done = self.call(BELAY, command, f"--json={report}", *words, status=status, **variables)
        findings = read_findings(report) if report.exists() else []
        done.findings = [finding for finding in findings if finding["kind"] != "unchecked"]
        done.gaps = [finding for finding in findings if finding["kind"] == "unchecked"]
        done.kinds = sorted({finding["kind"] for finding in done.findings})
        return done

    def play(self, source, script, *options, build="", status=0, **variables):
        """Runs a script of subject.c. It starts with kernel `k` of `source`, if any."""
        start = []
        if source is not None:
            (self.folder / "k.cl").write_text(source)
            start = ["build", "k.cl", build, "kernel", "k"]
        words = [*options, SUBJECT, *start, *shlex.split(script)]
        return self.belay("run", *words, status=status, **variables)

    def captures(self):
        return sorted((self.folder / "captures").iterdir())

    def capture(self, source, script, *options, build=""):
        """The file of the script's last launch. The source is deleted."""
        for old in self.folder.glob("captures/*"):
            old.unlink()
        self.play(source, script, "--capture=captures", "--capture-kernel=k", *options, build=build)
        for path in self.folder.glob("*.cl"):
            path.unlink()
        return self.captures()[-1]
