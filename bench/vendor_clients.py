"""Small programs of tinygrad, OpenCV and PyOpenCL, for vendor_host.py.

Usage: vendor_clients.py NAME STEPS. Prints when the first step had ended and the least milliseconds
for a further one. With a STEPS of 0 it instead runs a kernel that reads past its input.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import libraries
import numpy as np

Step = Callable[[], object]
SHIFT = """kernel void shift(global float *out, global const float *in)
{ out[get_global_id(0)] = in[get_global_id(0) + 1]; }"""


def tinygrad_module() -> Any:
    os.environ.update(DEV="CL", PARALLEL="0")
    return importlib.import_module("tinygrad")


def tinygrad() -> Step:
    """A block of a transformer, and a convolution with pooling."""
    tensor = tinygrad_module().Tensor
    random = np.random.default_rng(1)
    shapes = (4, 8, 256, 64), (64, 256), (256, 64), (16, 8, 64, 64), (16, 8, 3, 3)
    x, up, down, images, filters = (
        tensor(random.standard_normal(shape, np.float32)).realize() for shape in shapes
    )

    def step() -> None:
        mixed = (x + x.scaled_dot_product_attention(x, x)).layernorm()
        ((mixed @ up).gelu() @ down).mean().item()
        images.conv2d(filters, padding=1).relu().max_pool2d().flatten(1).argmax(1).numpy()

    return step


def tinygrad_fault() -> None:
    """Its own kernels are sound, so this one is given a buffer that is too short."""
    tiny = tinygrad_module()
    allocator = type(tiny.Device["CL"].allocator)
    allocate = allocator._alloc
    allocator._alloc = lambda self, size, options: allocate(
        self, size - 4 * (size == 4000), options
    )
    tiny.Tensor.empty(1000).sum().item()


def opencv() -> Step:
    def pipeline(*inputs: Any) -> list[Any]:
        stages = libraries.cv_filters, libraries.cv_colour, libraries.cv_geometry
        return [made for stage in stages for made in stage(*inputs)]

    return libraries.opencv(pipeline, 1080, 1920).step


def opencv_fault() -> None:
    """Its kernel for sums is built with an index that is 64 bytes too high."""
    os.environ["OPENCV_OPENCL_BUILD_EXTRA_OPTIONS"] = "-D mul24(a,b)=((a)*(b)+64)"
    cv2 = importlib.import_module("cv2")
    cv2.sumElems(cv2.UMat(cv2.UMat(np.ones((1024, 1024), np.float32)), (0, 1024), (0, 1023)))


def pyopencl() -> Step:
    queue, arrays = libraries.open_queue()
    maths = importlib.import_module("pyopencl.clmath")
    a, b = (arrays.to_device(queue, m) for m in np.random.default_rng(1).random((2, 1 << 20), "f"))
    jobs = libraries.pyopencl_scan(), libraries.pyopencl_sort(), libraries.pyopencl_random()

    def step() -> None:
        arrays.dot(maths.sqrt(a * a + b * b), 2 * a - b).get()
        for job in jobs:
            job.step()

    return step


def pyopencl_fault() -> None:
    queue, arrays = libraries.open_queue()
    cl = importlib.import_module("pyopencl")
    out, data = (arrays.to_device(queue, np.zeros(1000, np.float32)) for _ in range(2))
    cl.Program(queue.context, SHIFT).build().shift(queue, (1000,), None, out.data, data.data)
    queue.finish()


CLIENTS: dict[str, tuple[Callable[[], Step], Step]] = {
    "tinygrad": (tinygrad, tinygrad_fault),
    "opencv": (opencv, opencv_fault),
    "pyopencl": (pyopencl, pyopencl_fault),
}


def work(step: Step, count: int) -> None:
    step()
    first_at = time.monotonic()
    times = []
    for _ in range(count - 1):
        start = time.monotonic()
        step()
        times.append(time.monotonic() - start)
    print(json.dumps([first_at, min(times, default=0) * 1e3]))


if __name__ == "__main__":
    (prepare, fault), steps = CLIENTS[sys.argv[1]], int(sys.argv[2])
    if steps:
        work(prepare(), steps)
    else:
        fault()
