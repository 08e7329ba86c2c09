#!/usr/bin/env python3
"""What Belay costs the host on a vendor's driver: for each launch, and for whole programs.

It uses the first device that the loader shows, and needs the Python packages of tinygrad, OpenCV
and PyOpenCL. Exits 1 if a run fails, if a kernel is not checked, or if a planted fault is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from compare import print_row

HERE = Path(__file__).resolve().parent
CLIENTS = "tinygrad", "opencv", "pyopencl"
CACHES = "HOME", "XDG_CACHE_HOME", "CUDA_CACHE_PATH", "OPENCV_OPENCL_CACHE_DIR"
STEPS = 10


def run(command: list[str], folder: Path) -> tuple[str, list[str]]:
    """The output, and the findings. Every cache is in `folder`."""
    findings = folder / "findings.json"
    findings.write_text("")
    env = os.environ | dict.fromkeys(CACHES, str(folder)) | {"BELAY_JSON": str(findings)}
    env.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=600)
    if done.returncode:
        sys.exit(f"{' '.join(command)}: exit {done.returncode}\n{done.stderr}")
    kinds = [json.loads(line)["kind"] for line in findings.read_text().splitlines()]
    if "unchecked" in kinds:
        print(done.stderr, file=sys.stderr)
    return done.stdout, kinds


def client(name: str, steps: int) -> list[str]:
    return [sys.executable, str(HERE / "vendor_clients.py"), name, str(steps)]


def time_client(prefix: list[str], name: str, warm_runs: int) -> tuple[list[float], list[str]]:
    """Milliseconds to the first result with empty caches and with full ones, and for each more."""
    firsts, laters, kinds = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(1 + warm_runs):
            start = time.monotonic()
            output, found = run(prefix + client(name, STEPS), Path(folder))
            first_at, later_ms = json.loads(output)
            firsts.append((first_at - start) * 1e3)
            laters.append(later_ms)
            kinds += found
    return [firsts[0], min(firsts[1:]), min(laters)], kinds


def report_clients(belay: list[str], names: list[str], warm_runs: int) -> bool:
    print_row("client", ["cold ms", "checks", "warm ms", "checks", "step ms", "checks", "findings"])
    is_sound = True
    for name in names:
        plain, _ = time_client([], name, warm_runs)
        checked, kinds = time_client(belay, name, warm_runs)
        pairs = ((f"{a:.1f}", f"{b / a:.2f}") for a, b in zip(plain, checked, strict=True))
        print_row(
            name, [*(cell for pair in pairs for cell in pair), ",".join(set(kinds)) or "none"]
        )
        is_sound &= "unchecked" not in kinds
    return is_sound


def report_faults(belay: list[str], names: list[str]) -> bool:
    print_row("planted over-read", ["first run", "second run"])
    found = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            runs = [run(belay + client(name, 0), Path(folder))[1] for _ in range(2)]
        found += [set(kinds) == {"out-of-bounds"} for kinds in runs]
        print_row(name, ["found" if is_found else "MISSED" for is_found in found[-2:]])
    return all(found)


def report_launches(belay: list[str], program: Path) -> bool:
    print_row("microseconds", ["plain", "checks", "added"])
    with tempfile.TemporaryDirectory() as folder:
        outputs = [
            run([*prefix, str(program), "1", "60"], Path(folder))[0] for prefix in ([], belay)
        ]
    plain, checked = (dict(line.split(": ") for line in each.splitlines()) for each in outputs)
    for name in (name for name in plain if "launch" in name):
        before, after = float(plain[name]) / 1e3, float(checked[name]) / 1e3
        print_row(name, [f"{cell:.2f}" for cell in (before, after, after - before)])
    return True


def main() -> None:
    parts = "launches", "clients", "faults"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--client", choices=CLIENTS, action="append")
    parser.add_argument("--warm-runs", type=int, default=3)
    args = parser.parse_args()
    belay = [str(args.build / "bin/belay"), "run", "--driver=system"]
    names = args.client or list(CLIENTS)
    reports: dict[str, Callable[[], bool]] = {
        "launches": lambda: report_launches(belay, args.build / "bench/guard_enqueue"),
        "clients": lambda: report_clients(belay, names, args.warm_runs),
        "faults": lambda: report_faults(belay, names),
    }
    results = [reports[part]() for part in args.only or parts]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
