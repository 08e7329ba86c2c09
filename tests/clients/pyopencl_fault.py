#!/usr/bin/python3
"""A dropped write must raise in PyOpenCL, which repeats calls that seem to have run out of memory,
and the kernel must run once. Run it under `belay run`, with or without --sync."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

ITEMS = 64
SOURCE = "kernel void count(global int *a) { a[get_global_id(0)] += 1; }"

ctx = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(ctx)
cl.Program(ctx, SOURCE).build()  # as an earlier run would, which fills PyOpenCL's cache
count = cl.Program(ctx, SOURCE).build().count


def get(array: cla.Array) -> None:
    array.get()


def write(_: cla.Array) -> None:
    cla.to_device(queue, np.zeros(4, np.int32))


def map_to_host(array: cla.Array) -> None:
    array.map_to_host()


def finish(_: cla.Array) -> None:
    queue.finish()


failed = 0
for wait in (get, write, map_to_host, finish):
    counts = cla.to_device(queue, np.zeros(ITEMS, np.int32))
    try:
        count(queue, (ITEMS + 1,), (1,), counts.data)
        wait(counts)
        verdict = "FAIL: nothing was raised"
    except cl.Error:
        runs = set(counts.get().tolist())
        verdict = "ok" if runs == {1} else f"FAIL: the kernel ran {runs} times"
    failed += verdict != "ok"
    print(f"pyopencl {wait.__name__}: {verdict}", flush=True)
sys.exit(1 if failed else 0)
