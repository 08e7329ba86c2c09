"""The search finds what was injected, on Belay's device and on PoCL."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

BUILD = Path(os.environ["BELAY_BUILD"])
MULTIBEAM = f"{BUILD}/examples/multibeam/multibeam"
RATE_HZ, CENTRE_HZ = 9765.625, 1420986328.125
CHIRP = 14.866
# Two lengths, since each takes seconds to compile. Kind: Hz, seconds, power, length, chirp, period.
INJECTED = {
    "Spike": (1900.0, 63.75, 90, 32768, CHIRP),
    "Gaussian": (-1830.0, 41.0, 8, 512, 0),
    "Pulse": (2600.0, 20.0, 14, 512, 0, 0.83),
    "Triplet": (-3700.0, 88.0, 40, 512, 0, 0.42),
}
SEARCH = ["-fft_len", "512,32768", "-chirp_limit", str(CHIRP), "-chirp_step", str(CHIRP)]

Signal = tuple[str, dict[str, float]]


def run(*words: str, driver: str = "belay") -> subprocess.CompletedProcess[str]:
    command = [f"{BUILD}/bin/belay", "run", f"--driver={driver}", MULTIBEAM, *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=500)


def search(*words: str, driver: str = "belay") -> tuple[list[Signal], str]:
    done = run(*words, driver=driver)
    assert done.returncode == 0 and done.stderr.endswith("100%\nbelay: no findings\n"), done.stderr
    signals = [
        (kind, {k: float(v) * (1024 if u else 1) for k, v, u in fields_of(rest)})
        for kind, rest in re.findall(r"^(\w+): (.*)", done.stdout, re.MULTILINE)
    ]
    return signals, done.stdout


def fields_of(line: str) -> list[tuple[str, str, str]]:
    return re.findall(r"(\w+)=([-\d.]+)(k?)", line)


class AfterSearch(unittest.TestCase):
    folder: str
    samples: str
    found: list[Signal]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.samples = f"{cls.folder}/samples"
        words = ["-save", cls.samples, "-waterfall", f"{cls.folder}/sky.png"]
        for kind, numbers in INJECTED.items():
            words += ["-inject", ",".join([kind, *map(str, numbers)])]
        cls.found, _ = search(*SEARCH, *words)


class MultibeamTest(AfterSearch):
    def test_each_signal_is_found_at_its_place(self) -> None:
        for kind, (hz, seconds, power, length, chirp, *period) in INJECTED.items():
            row_s = length / RATE_HZ
            slack_s = {"Gaussian": 2, "Pulse": 64 * row_s}.get(kind, row_s)
            near = [
                each
                for found, each in self.found
                if (found, each["fft_len"], each["chirp"]) == (kind, length, chirp)
                and abs(each["time"] - seconds) <= slack_s
                and abs(each["d_freq"] - CENTRE_HZ - hz - chirp * each["time"]) <= 1 / row_s
            ]
            self.assertEqual(len(near), 1, (kind, self.found))
            self.assertAlmostEqual(near[0]["peak"] / power, 1, delta=0.5)
            if period:
                self.assertAlmostEqual(near[0]["period"], period[0], delta=row_s / 2)

    def test_sleeping_and_splitting_change_nothing(self) -> None:
        words = ["-use_sleep", "-period_iterations_num", "7", self.samples]
        self.assertEqual(search(*SEARCH, *words)[0], self.found)

    def test_the_pulse_search_is_split_into_launches(self) -> None:
        timeline = Path(self.folder, "timeline.json")
        for count in (1, 7):
            words = ["-fft_len", "512", "-chirp_limit", "0", "-period_iterations_num", str(count)]
            with mock.patch.dict(os.environ, BELAY_TIMELINE=str(timeline)):
                search(*words, self.samples)
            names = [
                event["name"] for event in json.loads(timeline.read_text()) if event["ph"] == "X"
            ]
            self.assertEqual(names.count("find_pulses"), count)

    def test_the_waterfall_is_a_picture(self) -> None:
        picture = Path(self.folder, "sky.png").read_bytes()
        self.assertTrue(picture.startswith(b"\x89PNG") and b"IEND" in picture[-12:])
        self.assertGreater(len(picture), 100_000, "noise does not compress")

    def test_noise_gives_the_expected_false_alarms(self) -> None:
        words = ["-noise", "-fft_len", "512", "-chirp_limit", "0", "-threshold", "10"]
        _, output = search(*words)
        totals = re.findall(r"(\w+) count: (\d+) .* at most ([\d.e+]+)\)", output)
        self.assertEqual(len(totals), 4)
        for kind, count, expected in totals:
            # Three standard deviations. Only for spikes is the expectation exact.
            spread = 3 * float(expected) ** 0.5
            self.assertLessEqual(int(count), float(expected) + spread, kind)
            self.assertGreater(int(count), float(expected) - spread if kind == "Spike" else -1)
        self.assertEqual(search(*words[:-2])[0], [])

    def test_bad_input_is_named(self) -> None:
        Path(self.folder, "short").write_bytes(bytes(80))
        for words, reason in {
            (f"{self.folder}/short",): "fewer than 1048576",
            ("-fft_len", "100"): "not a power of two",
            ("-inject", "pulse,1,2,3,8,0"): "with a period",
            ("-threshold", "high"): "not a number",
        }.items():
            done = run(*words)
            self.assertEqual(done.returncode, 1)
            self.assertIn(reason, done.stderr)


@unittest.skipIf(os.environ.get("BELAY_SANITIZE"), "PoCL's LLVM leaks")
class PoclTest(AfterSearch):
    def test_pocl_finds_the_same(self) -> None:
        theirs, _ = search(
            *SEARCH, "-use_sleep", self.samples, driver="/etc/OpenCL/vendors/pocl.icd"
        )
        self.assertEqual([kind for kind, _ in theirs], [kind for kind, _ in self.found])
        for (_, one), (_, other) in zip(theirs, self.found, strict=True):
            self.assertAlmostEqual(one["peak"], other["peak"], delta=0.1)
            self.assertEqual(one | {"peak": 0}, other | {"peak": 0})


if __name__ == "__main__":
    unittest.main()
