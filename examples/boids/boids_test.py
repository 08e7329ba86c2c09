"""The flock on Belay's device, with each of the ways in which Mono stops its threads."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["BELAY_BUILD"])
BOIDS = ["mono", f"{BUILD}/examples/boids/boids.exe", "-boids", "200", "-steps", "100"]


class BoidsTest(unittest.TestCase):
    def fly(self, words: list[str], **variables: str) -> str:
        done = subprocess.run(
            words, capture_output=True, text=True, env=os.environ | variables, timeout=300
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        first, last, collections, caught, error = map(
            float, re.findall(r"-?\d[\d.E+-]*", done.stdout)
        )
        self.assertLess(abs(first), 0.3)
        self.assertGreater(last, 0.7)
        self.assertGreaterEqual(min(collections, caught), 3)
        self.assertLess(error, 1e-5)
        return done.stderr

    def test_as_an_ordinary_driver_with_an_empty_cache(self) -> None:
        with tempfile.TemporaryDirectory() as cache:
            log = self.fly(BOIDS, MONO_THREADS_SUSPEND="preemptive", XDG_CACHE_HOME=cache)
        self.assertEqual(log, "")

    def test_under_belay_run_with_a_picture(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            picture = f"{folder}/flock.svg"
            log = self.fly([f"{BUILD}/bin/belay", "run", *BOIDS, "-picture", picture])
            motions = ElementTree.parse(picture).findall(".//{*}animateMotion")
        self.assertEqual(log, "belay: no findings\n")
        self.assertEqual(len({motion.get("values") for motion in motions}), 200)


if __name__ == "__main__":
    unittest.main()
