#!/usr/bin/python3
"""PyOpenCL's generated kernels against numpy. Usage: pyopencl_check.py [elements]"""

import os
import sys
import tempfile

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import algorithm, clmath, clrandom, scan

cache = tempfile.TemporaryDirectory()  # start cold, and leave nothing behind
os.environ["XDG_CACHE_HOME"] = cache.name

n = int(sys.argv[1]) if len(sys.argv) > 1 else 100_003
ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(ctx)
rng = np.random.default_rng(1)
f, i = rng.random(n, dtype=np.float32), rng.integers(0, 1000, n, dtype=np.int32)
df, di = cla.to_device(queue, f), cla.to_device(queue, i)


def arrays() -> bool:
    return np.allclose((2 * df + clmath.sin(df)).get(), 2 * f + np.sin(f), atol=1e-5)


def reduction() -> bool:
    return bool(
        cla.sum(di).get() == i.sum(dtype=np.int32)
        and cla.max(df).get() == f.max()
        and np.isclose(cla.dot(df, df).get(), f.astype(float) @ f, rtol=1e-3)
    )


def prefix_sum() -> bool:
    kernel = scan.InclusiveScanKernel(ctx, np.int32, "a+b", neutral="0")
    return np.array_equal(kernel(di.copy()).get(), np.cumsum(i, dtype=np.int32))


def radix_sort() -> bool:
    sort = algorithm.RadixSort(ctx, "int *a", key_expr="a[i]", sort_arg_names=["a"])
    (out,), _ = sort(di, key_bits=10)
    return np.array_equal(out.get(), np.sort(i))


def random() -> bool:
    a, b = (
        clrandom.PhiloxGenerator(ctx, seed=7).uniform(queue, n, np.float32).get() for _ in range(2)
    )
    return (
        np.array_equal(a, b)
        and a.min() >= 0
        and a.max() <= 1
        and abs(a.mean() - 0.5) < 1.5 / n**0.5
        and abs(a.var() - 1 / 12) < 0.4 / n**0.5
    )


def binary_round_trip() -> bool:
    source = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }"
    binaries = cl.Program(ctx, source).build().binaries
    out = di.copy()
    cl.Program(ctx, ctx.devices, binaries).build().twice(queue, (n,), None, out.data)
    return np.array_equal(out.get(), 2 * i)


failed = 0
for check in (arrays, reduction, prefix_sum, radix_sort, random, binary_round_trip):
    try:
        verdict = "ok" if check() else "FAIL: wrong result"
    except Exception as error:
        verdict = f"FAIL: {error!r}"
    failed += verdict != "ok"
    print(f"pyopencl {check.__name__}: {verdict}", flush=True)
sys.exit(1 if failed else 0)
