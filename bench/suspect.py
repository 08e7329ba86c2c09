#!/usr/bin/env python3
"""Time the kernel checks of the group `suspect` against the default checks.

Usage: suspect.py BUILD. Use a quiet machine. Exits 1 if a workload fails, gets a finding or gives
other results, or if nan-origin misses its target.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from compare import build_harness
from costly import measure, tabulate

MAX_SLOWDOWNS = {"nan-origin": 2.0, "undefined-arithmetic": float("inf")}  # by geometric mean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--dir", type=Path, default=Path(__file__).with_name("kernels"))
    args = parser.parse_args()
    kernels = sorted(args.dir.glob("*.cl"))
    if len(kernels) < 2:
        parser.error("need at least two workloads")

    has_passed = True
    with tempfile.TemporaryDirectory() as directory:
        harness = build_harness(Path(directory))
        belay = {"OCL_ICD_VENDORS": str(args.build / "icd"), "XDG_CACHE_HOME": directory}
        default = measure([harness], kernels, **belay, BELAY_CHECKS="default")
        for kind, limit in MAX_SLOWDOWNS.items():
            checked = measure([harness], kernels, **belay, BELAY_CHECKS=kind)
            tabulate(["default", kind.split("-")[0]], default, checked)
            pairs = list(zip(default, checked, strict=True))
            has_passed &= geometric_mean(b["min_ms"] / a["min_ms"] for a, b in pairs) <= limit
            for one, other in pairs:
                if one["digests"] != other["digests"]:
                    sys.exit(f"{one['workload']} computes something else under {kind}")
    print("PASS" if has_passed else "FAIL")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
