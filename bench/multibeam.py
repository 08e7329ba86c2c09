#!/usr/bin/env python3
"""Times the default search of examples/multibeam on each driver, and checks that all of them find
the same signals as the first. A driver's first run fills its cache, and the next is timed."""

import argparse
import os
import re
import subprocess
import sys
import time

PEAK = re.compile(r"peak=([\d.]+)")


def search(program: str, vendors: str) -> tuple[float, str]:
    start_s = time.monotonic()
    done = subprocess.run(
        [program], env=os.environ | {"OCL_ICD_VENDORS": vendors}, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{program} failed on {vendors}:\n{done.stderr}")
    return time.monotonic() - start_s, done.stdout


def are_same(one: str, other: str) -> bool:
    """Drivers round differently, which shows only in the peaks."""
    peaks = zip(PEAK.findall(one), PEAK.findall(other), strict=True)
    return PEAK.sub("", one) == PEAK.sub("", other) and all(
        abs(float(a) - float(b)) <= 0.1 for a, b in peaks
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built multibeam")
    parser.add_argument("vendors", nargs="+", help="a folder with one driver's .icd file")
    options = parser.parse_args()
    print("| Driver | Seconds | Signals |\n|---|--:|---|")
    reference, status = "", 0
    for vendors in options.vendors:
        search(options.program, vendors)
        seconds, signals = search(options.program, vendors)
        reference = reference or signals
        is_same = are_same(reference, signals)
        verdict = f"{len(PEAK.findall(signals))}{'' if is_same else ', DIFFERENT'}"
        print(f"| {vendors} | {seconds:.2f} | {verdict} |", flush=True)
        status |= not is_same
    return status


if __name__ == "__main__":
    sys.exit(main())
