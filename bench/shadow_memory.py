#!/usr/bin/python3
"""Measure the shadow memory of --checks=all: how much it adds to a process's peak resident size.

Usage: shadow_memory.py BUILD [MIB]. Each launch has one new buffer of MIB MiB (default 64), which
is the worst case. Needs PyOpenCL. Exits 1 if the shadow is ever over eight times the buffer.
"""

import os
import resource
import subprocess
import sys

MAX_RATIO = 8
SOURCE = """
#define AT(i) ((i) * 9 % COUNT)
kernel void own(global T *data) { data[get_global_id(0)] = 1; }
kernel void scattered(global T *data) { data[AT(get_global_id(0))] = 1; }
// Each element is written, and then read by three other work-items.
kernel void shared(global T *data) {
    size_t i = get_global_id(0);
    data[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (data[i ^ 1] + data[i ^ 2] + data[i ^ 37] != 3) data[i] = 0;
}
kernel void mixed(global T *data) {
    size_t i = get_global_id(0);
    data[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!data[i ^ 1] || !((global int *)data)[(i ^ 32) * sizeof(T) / 4]) data[i] = 0;
}
// Work-groups race, so the launch is replayed.
kernel void racing(global T *data) {
    size_t i = get_global_id(0);
    data[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (data[i ^ 1] + data[i ^ 2] + data[i ^ (i ? 37 : 999)] == 9) data[i] = 0;
}
"""
TYPES = {"char": 1, "short": 2, "int": 4}
KERNELS = ("own", "scattered", "shared", "mixed", "racing")


def launch(name: str, element: str, size_bytes: int) -> None:
    """In a process of its own: prints by how many KiB the launch raises the peak."""
    import pyopencl as cl

    count = size_bytes // TYPES[element]
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build(f"-D T={element} -D COUNT={count}")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    data = cl.Buffer(context, cl.mem_flags.READ_WRITE, size_bytes)
    cl.Kernel(program, name)(queue, (count,), (64,), data).wait()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)


def growth(name: str, element: str, size_bytes: int, checks: str) -> int:
    variables = {"OCL_ICD_VENDORS": f"{sys.argv[1]}/icd", "BELAY_LOG": os.devnull}
    command = [sys.executable, __file__, "--launch", name, element, str(size_bytes)]
    env = os.environ | variables | {"BELAY_CHECKS": checks}
    return 1024 * int(subprocess.check_output(command, env=env))


def main() -> int:
    if len(sys.argv) == 5 and sys.argv[1] == "--launch":
        launch(sys.argv[2], sys.argv[3], int(sys.argv[4]))
        return 0
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    size_bytes, worst = int(sys.argv[2] if sys.argv[2:] else 64) << 20, 0.0
    bare = growth("own", "int", size_bytes, "default")
    print(f"{'shadow / buffer':<16}" + "".join(f"{name:>10}" for name in KERNELS))
    for element in TYPES:
        row = [(growth(name, element, size_bytes, "all") - bare) / size_bytes for name in KERNELS]
        print(f"{element:<16}" + "".join(f"{ratio:>10.2f}" for ratio in row), flush=True)
        worst = max(worst, *row)
    return int(worst > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
