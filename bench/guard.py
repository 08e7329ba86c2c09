#!/usr/bin/env python3
"""Measures what the host checks cost. Usage: guard.py [BUILD]"""

import subprocess
import sys
from pathlib import Path

RUNS = 3


def measure(command: list[str | Path]) -> dict[str, float]:
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    rows = (line.split(": ") for line in done.stdout.splitlines())
    return {name: float(time) for name, time in rows}


def compare(title: str, bare: list[str | Path], guarded: list[str | Path]) -> None:
    runs = [(measure(bare), measure(guarded)) for _ in range(RUNS)]
    print(f"{title:40} {'bare':>8} {'guarded':>8} {'added':>8}")
    for name in runs[0][0]:
        before, after = (min(run[side][name] for run in runs) for side in (0, 1))
        change = f"{after - before:+8.1f} {after / before - 1:+6.0%}"
        print(f"  {name:38} {before:8.1f} {after:8.1f} {change}")


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve()
    belay = build / "bin/belay"
    enqueue, allocate = build / "bench/guard_enqueue", build / "bench/guard_allocate"
    for threads in ("1", "2"):
        bare: list[str | Path] = [belay, "run", "--checks=none", enqueue, threads]
        compare(f"ns for each call, threads: {threads}", bare, [belay, "run", enqueue, threads])
    compare("ns for a free and a malloc", [allocate], [belay, "run", allocate])
    heap = build / "bench/guard_heap"
    compare("resident bytes for each block", [heap], [belay, "run", heap])


if __name__ == "__main__":
    main()
