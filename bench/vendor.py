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
    # hard/
    "block_match16": "BX=480 BY=544",
    "delay_line": "N=8388608",
    "keyed_boxes": "KEYS=4224 PASSES=4",
    "lens_resample4": "W=4096 H=4096",
    "mixture_lookup": "SAMPLES=2097152",
    "pair_forces": "CELLS=8448",
    "rare_float_add": "N=4194304",
    "streaming_digest": "USERS=270336 ROUNDS=10",
    "table_cipher": "KEYS=135168 BLOCKS=4",
    "tile_relax": "N=8192",
    "two_sources": "N=8388608",
    "wide_hash8": "ITEMS=4224 TRIES=8",
    # local/
    "cheapest_paths": "GROUPS=16896",
    "radix_split": "N=16777216",
    "row_convolution": "W=8192 H=8192",
    "small_lu": "MATRICES=33792",
    "tridiagonal": "SYSTEMS=67584",
    "wavefront": "PAIRS=33792",
}
LONG_SIZES = {
    "boids": "N=540672",
    "nbody": "N=675840",
    "sgemm_naive": "N=8192",
    "sgemm_tiled": "N=9216",
}


def find_source(name: str) -> Path:
    paths = (HERE / folder / f"{name}.cl" for folder in ("kernels", "hard", "local"))
    return next(path for path in paths if path.exists())


def run(
    build: Path, name: str, sizes: str, runs: int, options: list[str] | None
) -> tuple[Record, str]:
    """One workload's record, and what Belay said. Without options, Belay is not used."""
    belay = [] if options is None else [build / "bin/belay", "run", "--driver=system", *options]
    settings = [word for size in sizes.split() for word in ("--set", size)]
    clbench = [build / "bench/clbench", "--runs", runs, *settings, find_source(name)]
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
    print_row("workload", ["plain ms", "checks"])
    ratios = []
    for name in names or SIZES:
        plain, _ = run(build, name, SIZES[name], 30, None)
        checked, _ = run(build, name, SIZES[name], 30, [])
        ratios.append(slowdown(checked, plain))
        print_row(name, [f"{plain['min_ms']:.3f}", f"{ratios[-1]:.3f}"])
    print_row("geometric mean", ["", f"{geometric_mean(ratios):.3f}"])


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
