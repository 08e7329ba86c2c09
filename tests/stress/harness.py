"""Runs attempt.c in a folder of its own, which also holds its cache."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BELAY_BUILD"])
ATTEMPT = BUILD / "tests/stress/attempt"
UNDER_RUN = [BUILD / "bin/belay", "run", ATTEMPT]
WORKED, REFUSED, BROKEN, NO_CONTEXT = 0, 10, 11, 12
IS_SANITIZED = bool(os.environ.get("BELAY_SANITIZE"))


class StressTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.cache = self.folder / "cache"
        self.cache.mkdir()

    def start(self, *words, limits=None, before=None, **variables):
        def prepare():
            for name, value in (limits or {}).items():
                resource.setrlimit(name, (value, value))
            if before:
                before()

        process = subprocess.Popen(
            words,
            cwd=self.folder,
            env=os.environ | {"XDG_CACHE_HOME": str(self.cache)} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            preexec_fn=prepare,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def expect(self, process, status, *phrases):
        output = process.communicate(timeout=300)[0]
        for phrase in phrases:
            self.assertIn(phrase, output)
        self.assertEqual(process.returncode, status, output)
        return output
