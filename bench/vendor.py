#!/usr/bin/env python3
"""What Belay's checks and --slice cost on a vendor's GPU, at sizes that fill a large one.

It uses the first device that the loader shows. Exits 1 if a run fails or a result differs.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from compare import Record, agree, print_row

HERE = Path(__file__).resolve().parent
HOST_ONLY = "--checks=default,-out-of-bounds,-null-access,-misaligned-access,-read-only-write"
SIZES = {
    "blackscholes": "N=33554432",
    "boids": "N=135168",
    "fft": "BATCH=32768",
    "histogram": "N=64000000 GROUPS=2112",
    "mandelbrot": "W=8192 H=6144",
    "nbody": "N=135168",
    "pulse_fold": "SERIES=8448",
    "reduce": "N=67108864",
    "scan": "N=33554432",
    "sgemm_naive": "N=4096",
    "sgemm_tiled": "N=4096",
    "sha_rounds": "N=16777216",
    "spmv_csr": "ROWS=2097152",
    "stencil2d": "W=8184 H=8192",
    "transpose": "W=8192 H=8192",
    "triad": "N=67108864",
}
LONG_SIZES = {
    "boids": "N=540672",
    "nbody": "N=675840",
    "sgemm_naive": "N=8192",
    "sgemm_tiled": "N=9216",
}


def run(
    build: Path, name: str, sizes: str, runs: int, options: list[str] | None
) -> tuple[Record, str]:
    """One workload's record, and what Belay said. Without options, Belay is not used."""
    belay = [] if options is None else [build / "bin/belay", "run", "--driver=system", *options]
    settings = [word for size in sizes.split() for word in ("--set", size)]
    clbench = [build / "bench/clbench", "--runs", runs, *settings, HERE / f"kernels/{name}.cl"]
    command = [str(word) for word in belay + clbench]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if done.returncode or re.search("belay: error|runs un(checked|sliced)", done.stderr):
        sys.exit(f"{name}: exit {done.returncode}\n{done.stderr}")
    return json.loads(done.stdout), done.stderr


def slowdown(record: Record, plain: Record) -> float:
    if not agree(plain, record):
        sys.exit(f"{record['workload']}: the result differs from the driver's own")
    return float(record["min_ms"] / plain["min_ms"])


def report_checks(build: Path, names: list[str]) -> None:
    print_row("workload", ["plain ms", "checks", "host only"])
    rows = []
    for name in names or SIZES:
        plain, checked, host = (
            run(build, name, SIZES[name], 30, options)[0] for options in (None, [], [HOST_ONLY])
        )
        rows.append([slowdown(checked, plain), slowdown(host, plain)])
        print_row(name, [f"{cell:.3f}" for cell in (plain["min_ms"], *rows[-1])])
    means = (geometric_mean(column) for column in zip(*rows, strict=True))
    print_row("geometric mean", ["", *(f"{mean:.3f}" for mean in means)])


def report_slices(build: Path, names: list[str]) -> None:
    """The pieces are those of the first launch, in which Belay does not yet know the kernel."""
    print_row("workload", ["plain ms", "sliced", "pieces", "longest ms"])
    for name in names or LONG_SIZES:
        plain, _ = run(build, name, LONG_SIZES[name], 2, None)
        for checks in ("none", "default"):
            options = ["--slice=10ms", f"--checks={checks},long-kernel", "--long-kernel=1ms"]
            sliced, said = run(build, name, LONG_SIZES[name], 2, options)
            pieces = re.search(r"its (\d+) pieces ran for ([\d.]+) ms", said)
            if not pieces:
                sys.exit(f"{name} was not cut:\n{said}")
            cells = [plain["min_ms"], f"{slowdown(sliced, plain):.3f}", *pieces.groups()]
            print_row(f"{name}, {checks}", cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--slices", action="store_true", help="time long launches in slices")
    parser.add_argument("names", nargs="*", metavar="WORKLOAD")
    args = parser.parse_args()
    if unknown := set(args.names) - set(LONG_SIZES if args.slices else SIZES):
        parser.error(f"no size is listed for {', '.join(sorted(unknown))}")
    (report_slices if args.slices else report_checks)(args.build, args.names)


if __name__ == "__main__":
    main()
