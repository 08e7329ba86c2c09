#!/usr/bin/python3
"""Time real OpenCL programs on a runtime and its peers. Ratios are best peer / subject.

cold    seconds from process start to the first result, with every cache empty
warm    the same in a second process, with the caches that the first one left
steady  milliseconds for one more result, the least of several (hashcat: for 1000 hashes)
native  the same without OpenCL, where the library or BLAS can, and its ratio to the subject

Exits 1 if the subject fails or miscomputes a workload, or falls below a threshold. Needs a quiet
machine, Debian's hashcat, ffmpeg and the other packages under [programs] in scripts/packages.txt.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import libraries
import numpy as np
from compare import Runtime, parse_runtime
from libraries import Array

TIMEOUT_S = 150


@dataclass(frozen=True)
class Sample:
    """What one process gave. A cold one has no steady time."""

    first_s: float
    steady_ms: float
    outputs: list[Array]


Measure = Callable[[dict[str, str], Path, bool], Sample]


@dataclass(frozen=True)
class Workload:
    measure: Measure
    tolerance: float  # relative L2 distance of each output


def output_of(command: list[str], env: dict[str, str], expected: int = 0) -> str:
    done = subprocess.run(
        command, env=env, input="", capture_output=True, text=True, timeout=TIMEOUT_S, check=False
    )
    if done.returncode != expected:
        raise RuntimeError(f"exit {done.returncode}: {(done.stderr or done.stdout)[-400:].strip()}")
    return done.stdout


def library_job(name: str, env: dict[str, str], folder: Path, steady: bool) -> Sample:
    start = time.monotonic()
    text = output_of([sys.executable, libraries.__file__, name, str(folder), str(+steady)], env)
    first_at, steady_ms = json.loads(text.splitlines()[-1])
    with np.load(folder / "outputs.npz") as saved:
        return Sample(first_at - start, steady_ms, list(saved.values()))


def hashcat(mode: int, env: dict[str, str], folder: Path, steady: bool) -> Sample:
    """Recovers the password of hashcat's own example hash, and then searches in vain for a while.
    (Its --benchmark times one brief launch of a slow hash, which varies by a factor of two.)"""
    base = ["hashcat", "-m", str(mode), "--quiet"]
    example = json.loads(output_of([*base, "--hash-info", "--machine-readable"], env))[str(mode)]
    password = example["example_pass"]
    base += ["-D", "1", "-O", "-w", "3", "--force", "--hwmon-disable", "--backend-ignore-cuda"]
    base += ["--backend-ignore-hip", "--potfile-disable", "--restore-disable", "--logfile-disable"]
    base += ["-a", "3", example["example_hash"]]
    start = time.monotonic()
    found = output_of([*base, "?l" + password[1:]], env).strip()
    first_s, steady_ms = time.monotonic() - start, 0.0
    if not found.endswith(":" + password):
        raise RuntimeError(f"no password in {found!r}")
    watch, out_of_time = ["--runtime", "3", "--status", "--status-timer", "1", "--status-json"], 4
    # Twice, if compiling for the new launch size held the first up.
    for _ in range(2 if steady else 0):
        log = output_of([*base, *watch, "?a" * len(password)], env, out_of_time)
        speeds = [int(speed) for speed in re.findall(r'"speed": (\d+)', log)]
        steady_ms = 1e6 / max([*speeds, 1])
        if min(speeds, default=0):
            break
    return Sample(first_s, steady_ms, [np.frombuffer(found.encode(), np.uint8)])


def ffmpeg(
    graph: str, width: int, height: int, env: dict[str, str], folder: Path, steady: bool
) -> Sample:
    """Filters one picture again and again, with upload and download, and times frames' arrival."""
    count, size = 12 if steady else 1, width * height * 3 // 2
    source = f"testsrc2=s={width}x{height}:d=0.04,format=yuv420p,noise=alls=12,loop=-1:1"
    command = ["ffmpeg", "-nostdin", "-v", "error", "-init_hw_device", "opencl=cl:0.0"]
    command += ["-filter_hw_device", "cl", "-f", "lavfi", "-i", source, "-frames:v", str(count)]
    command += ["-vf", f"hwupload,{graph},hwdownload,format=yuv420p", "-threads", "1"]
    command += ["-flush_packets", "1", "-f", "rawvideo", "-"]
    limit, times, frame = ["timeout", str(TIMEOUT_S)], [time.monotonic()], b""
    with subprocess.Popen(limit + command, env=env, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while len(chunk := process.stdout.read(size)) == size:
            frame = chunk
            times.append(time.monotonic())
    if process.returncode or len(times) != count + 1:
        raise RuntimeError(f"exit {process.returncode} after {len(times) - 1} frames")
    thirds = [(b - a) / 3 for a, b in zip(times[1:], times[4:], strict=False)]
    return Sample(times[1] - times[0], min(thirds, default=0) * 1e3, [np.frombuffer(frame, "u1")])


WORKLOADS: dict[str, Workload] = {
    "hashcat_bcrypt": Workload(partial(hashcat, 3200), 0),
    "hashcat_sha512": Workload(partial(hashcat, 1700), 0),
    "hashcat_keepass": Workload(partial(hashcat, 13400), 0),
    "ffmpeg_unsharp": Workload(partial(ffmpeg, "unsharp_opencl", 1280, 720), 2e-3),
    "ffmpeg_nlmeans": Workload(partial(ffmpeg, "nlmeans_opencl=s=4:r=7", 640, 360), 2e-3),
    **{name: Workload(partial(library_job, name), job[1]) for name, job in libraries.JOBS.items()},
}


def environment(runtime: Runtime, folder: Path) -> dict[str, str]:
    """Points every cache, the runtime's and the program's, at the folder."""
    homes = "HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "OPENCV_OPENCL_CACHE_DIR"
    env = os.environ | dict.fromkeys(homes, str(folder))
    env |= {
        "OCL_ICD_VENDORS": str(Path(runtime.vendors).resolve()),
        "OPENCV_OPENCL_DEVICE": ":CPU:",
    }
    env |= {"OPENCV_OPENCL_RAISE_ERROR": "1", "PYTHONWARNINGS": "ignore"}
    env |= dict(variable.split("=", 1) for variable in runtime.variables)
    # Intel's driver needs the libraries that came with it, and a program may load older ones first.
    for icd in Path(runtime.vendors).glob("*.icd"):
        driver = Path(icd.read_text().strip())
        if driver.name == "libintelocl.so":
            own = (driver.parent.parent / name for name in ("libstdc++.so.6", "libtbb.so.12"))
            env["LD_PRELOAD"] = " ".join(str(path) for path in own if path.exists())
    return env


def sample_twice(name: str, workload: Workload, runtime: Runtime) -> list[Sample]:
    """A cold sample and a warm one, or none if either fails."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as text:
        folder = Path(text)
        env = environment(runtime, folder)
        try:
            return [workload.measure(env, folder, steady) for steady in (False, True)]
        except (OSError, RuntimeError, ValueError, IndexError, subprocess.TimeoutExpired) as error:
            print(f"{name} on {runtime.name}: {error}", file=sys.stderr)
            return []


def agree(a: Sample, b: Sample, tolerance: float) -> bool:
    def close(x: Array, y: Array) -> bool:
        x, y = x.astype(float), y.astype(float)
        return x.shape == y.shape and bool(np.linalg.norm(x - y) <= tolerance * np.linalg.norm(x))

    return len(a.outputs) == len(b.outputs) > 0 and all(map(close, a.outputs, b.outputs))


def judge(results: list[list[Sample]], tolerance: float) -> list[tuple[float, ...] | str]:
    """Each runtime's cold, warm and steady time, or why it has none. The truth is the output of a
    peer: the one that most samples agree with."""
    everyone = [sample for samples in results for sample in samples]
    peers = [sample for samples in results[1:] for sample in samples]
    truth = max(peers, key=lambda p: sum(agree(p, s, tolerance) for s in everyone), default=None)

    def verdict(samples: list[Sample]) -> tuple[float, ...] | str:
        if not samples:
            return "FAILED"
        if truth is None:
            return "UNCHECKED"
        if not all(agree(truth, sample, tolerance) for sample in samples):
            return "WRONG"
        cold, warm = samples[::2], samples[1::2]
        return (
            min(sample.first_s for sample in cold),
            min(sample.first_s for sample in warm),
            min(sample.steady_ms for sample in warm),
        )

    return [verdict(samples) for samples in results]


def print_row(name: str, label: str, cells: list[Any]) -> None:
    texts = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{name:<18}{label:<10}" + "".join(f"{text:>11}" for text in texts), flush=True)


def sample_rounds(name: str, runtimes: list[Runtime], rounds: int) -> list[list[Sample]]:
    """For each runtime, cold and warm samples in turn, or none if any fails. Whichever runs first
    pays for reading the program's files and, in a virtual machine, for the host's page faults."""
    table = [[sample_twice(name, WORKLOADS[name], r) for r in runtimes] for _ in range(rounds)]
    return [list(chain(*pairs)) if all(pairs) else [] for pairs in zip(*table, strict=True)]


def compare(name: str, runtimes: list[Runtime], rounds: int) -> list[float]:
    """Prints a workload's rows; returns its cold, warm and steady ratios, if it has them."""
    verdicts = judge(sample_rounds(name, runtimes, rounds), WORKLOADS[name].tolerance)
    ratios: list[float] = []
    for i, label in enumerate(["cold s", "warm s", "steady ms"]):
        cells = [v if isinstance(v, str) else v[i] for v in verdicts]
        subject, *peers = cells
        times = [peer for peer in peers if isinstance(peer, float)]
        if times and isinstance(subject, float):
            ratios.append(min(times) / subject)
        print_row("" if i else name, label, [*cells, f"{ratios[-1]:.2f}" if ratios else "-"])
    if f"native_{name}" in libraries.NATIVE_JOBS and isinstance(verdicts[0], tuple):
        with tempfile.TemporaryDirectory() as folder:
            native = library_job(f"native_{name}", dict(os.environ), Path(folder), True).steady_ms
        print_row(
            "", "native ms", [native, *[""] * len(runtimes[1:]), f"{native / verdicts[0][2]:.2f}"]
        )
    return ratios


def main() -> int:
    layout, pair = argparse.RawDescriptionHelpFormatter, "NAME=VENDORS_DIR"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("--subject", type=parse_runtime, required=True, metavar=pair)
    parser.add_argument("--peer", type=parse_runtime, required=True, action="append", metavar=pair)
    parser.add_argument("--rounds", type=int, default=1, help="each time is the least of these")
    parser.add_argument("--min-geomean", type=float, default=0.0, help="of the steady ratios")
    parser.add_argument("--min-each", type=float, default=0.0, help="of the steady ratios")
    parser.add_argument("--min-cold-geomean", type=float, default=0.0, help="of the cold ratios")
    parser.add_argument(
        "--only", nargs="+", action="extend", metavar="PREFIX", help=", ".join(WORKLOADS)
    )
    args = parser.parse_args()
    prefixes = tuple(",".join(args.only or []).split(","))
    if unknown := [p for p in prefixes if not any(name.startswith(p) for name in WORKLOADS)]:
        parser.error(f"no workload begins with {', '.join(unknown)}")
    runtimes = [args.subject, *args.peer]

    print_row("workload", "", [runtime.name for runtime in runtimes] + ["ratio"])
    rows = [compare(name, runtimes, args.rounds) for name in WORKLOADS if name.startswith(prefixes)]
    if not all(rows):
        print(f"FAIL: no verified time for {rows.count([])} workload(s)")
        return 1
    cold, warm, steady = (geometric_mean(column) for column in zip(*rows, strict=True))
    worst = min(row[-1] for row in rows)
    passed = steady >= args.min_geomean and worst >= args.min_each and cold >= args.min_cold_geomean
    means = f"steady {steady:.3f}, cold {cold:.3f}, warm {warm:.3f}; worst steady {worst:.3f}"
    print(f"{'PASS' if passed else 'FAIL'}: geomean vs best peer: {means}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
