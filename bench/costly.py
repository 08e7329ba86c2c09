#!/usr/bin/env python3
"""Time --checks=all against the default checks, and against `oclgrind --data-races`.

Usage: costly.py BUILD. Use a quiet machine. Each time is the best of a few launches, without the
build. Oclgrind and its counterpart run at the workloads' small sizes. Exits 1 if a workload fails,
gets a finding or computes something else, or if a target is missed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from compare import Record, agree, build_harness, print_row

MAX_MEAN_SLOWDOWN, MAX_SLOWDOWN, MIN_LEAD = 5, 12, 100


def measure(command: list[str | Path], kernels: list[Path], **variables: str) -> list[Record]:
    done = subprocess.run(
        [*command, *kernels], env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode or "belay: " in done.stderr:
        sys.exit(f"{command[0]} {variables}: exit {done.returncode}\n{done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def tabulate(names: list[str], quick: list[Record], slow: list[Record]) -> list[float]:
    """Prints both times and their ratio for each workload, and returns the ratios."""
    print_row("workload (min ms)", [*names, "ratio"])
    ratios = {}
    for one, other in zip(quick, slow, strict=True):
        name = one["workload"]
        ratios[name] = other["min_ms"] / one["min_ms"]
        print_row(name, [f"{one['min_ms']:.3f}", other["min_ms"], ratios[name]])
    mean, (least, *_, most) = (
        geometric_mean(ratios.values()),
        sorted(ratios, key=ratios.__getitem__),
    )
    print(
        f"{names[1]} over {names[0]}: geomean {mean:.1f} on {len(ratios)} workloads, "
        f"from {ratios[least]:.1f} ({least}) to {ratios[most]:.1f} ({most})\n"
    )
    return list(ratios.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--dir", type=Path, action="append", help="default: kernels and hard")
    parser.add_argument("--no-oclgrind", action="store_true", help="only the first comparison")
    args = parser.parse_args()
    folders = args.dir or [Path(__file__).with_name(name) for name in ("kernels", "hard")]
    kernels = [kernel for folder in folders for kernel in sorted(folder.glob("*.cl"))]
    if len(kernels) < 2 or not (args.no_oclgrind or shutil.which("oclgrind")):
        parser.error("need at least two workloads, and oclgrind or --no-oclgrind")

    with tempfile.TemporaryDirectory() as directory:
        harness = build_harness(Path(directory))
        belay = {"OCL_ICD_VENDORS": str(args.build / "icd"), "XDG_CACHE_HOME": directory}
        costly = belay | {"BELAY_CHECKS": "all"}
        default = measure([harness], kernels, **belay, BELAY_CHECKS="default")
        checked = measure([harness, "--runs", "3"], kernels, **costly)
        slowdowns = tabulate(["default", "all"], default, checked)
        has_passed = geometric_mean(slowdowns) <= MAX_MEAN_SLOWDOWN
        has_passed &= max(slowdowns) <= MAX_SLOWDOWN
        for one, other in zip(default, checked, strict=True):
            if not agree(one, other):
                sys.exit(f"{one['workload']} computes something else under --checks=all")
        if not args.no_oclgrind:
            small = measure([harness, "--small", "--runs", "10"], kernels, **costly)
            peer = measure(["oclgrind", "--data-races", harness, "--small", "--runs", "1"], kernels)
            has_passed &= geometric_mean(tabulate(["all", "oclgrind"], small, peer)) >= MIN_LEAD
    print("PASS" if has_passed else "FAIL")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
