"""Workloads of OpenCV, CLBlast and PyOpenCL, for apps.py. Each runs in a process of its own.

Usage: libraries.py NAME FOLDER STEADY. Leaves the results in FOLDER/outputs.npz, and prints when
the first was ready and, if STEADY is 1, the least milliseconds for one more.
"""

import ctypes as c
import importlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
STEADY_S, MIN_STEPS = 0.5, 3


@dataclass(frozen=True)
class Job:
    """A library's workload: step() runs it to completion, and read() fetches what it made."""

    step: Callable[[], object]
    read: Callable[[], list[Array]]


def photo(height: int, width: int) -> Array:
    """Smooth shapes, hard edges and grain, in three channels of bytes."""
    y, x = np.mgrid[:height, :width].astype(np.float32)
    waves = [np.sin(x / (23 + 9 * k)) * np.cos(y / (31 - 7 * k)) for k in range(3)]
    tiles = ((x // 97 + y // 61) % 2)[..., None]
    grain = np.random.default_rng(1).integers(0, 16, (height, width, 3))
    return np.asarray(85 + 80 * np.stack(waves, -1) + 60 * tiles + grain, np.uint8)


def opencv(pipeline: Callable[[Any, Any, Any], list[Any]], height: int, width: int) -> Job:
    cv2 = importlib.import_module("cv2")
    if not (cv2.ocl.haveOpenCL() and cv2.ocl.useOpenCL()):
        sys.exit("OpenCV found no OpenCL device")
    image = photo(height, width)
    colour, grey = cv2.UMat(image), cv2.UMat(np.ascontiguousarray(image[..., 1]))
    made: list[Any] = []

    def step() -> None:
        made[:] = pipeline(cv2, colour, grey)
        cv2.ocl.finish()

    return Job(step, lambda: [m.get() for m in made])


def cv_filters(cv2: Any, colour: Any, grey: Any) -> list[Any]:
    return [
        cv2.GaussianBlur(colour, (7, 7), 1.5),
        cv2.medianBlur(grey, 5),
        cv2.erode(colour, np.ones((5, 5), np.uint8)),
        cv2.Sobel(grey, cv2.CV_16S, 1, 0),
        cv2.pyrDown(colour),
    ]


def cv_colour(cv2: Any, colour: Any, grey: Any) -> list[Any]:
    codes = [cv2.COLOR_BGR2Lab, cv2.COLOR_BGR2HSV, cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2YUV_I420]
    return [
        *(cv2.cvtColor(colour, code) for code in codes),
        cv2.addWeighted(colour, 0.7, colour, 0.2, 5),
        cv2.createCLAHE(3.0).apply(grey),
    ]


def cv_geometry(cv2: Any, colour: Any, grey: Any) -> list[Any]:
    tilt = np.array([[0.95, 0.12, 9], [-0.08, 1.02, 31], [2e-5, 1e-5, 1]])
    return [
        cv2.resize(colour, (1280, 720)),
        cv2.resize(colour, (800, 450), interpolation=cv2.INTER_AREA),
        cv2.warpPerspective(colour, tilt, (1920, 1080)),
        cv2.warpAffine(grey, tilt[:2], (1920, 1080), flags=cv2.INTER_CUBIC),
    ]


def cv_denoise(cv2: Any, colour: Any, grey: Any) -> list[Any]:
    return [cv2.fastNlMeansDenoising(grey, None, 8, 7, 21)]


def cv_flow(cv2: Any, colour: Any, grey: Any) -> list[Any]:
    moved = cv2.warpAffine(grey, np.array([[1, 0, 2.0], [0, 1, 1.0]]), (640, 480))
    return [cv2.calcOpticalFlowFarneback(grey, moved, None, 0.5, 3, 15, 3, 5, 1.2, 0)]


@cache
def open_context() -> Any:
    """Kept for good: Intel's runtime forgets a context that only its queue holds."""
    cl = importlib.import_module("pyopencl")
    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


def open_queue() -> tuple[Any, Any]:
    """A PyOpenCL queue, and the module of its arrays."""
    cl = importlib.import_module("pyopencl")
    return cl.CommandQueue(open_context()), importlib.import_module("pyopencl.array")


def pointer(item: Any) -> c.c_void_p:
    return c.c_void_p(item.int_ptr)


def require(status: int) -> None:
    if status:
        sys.exit(f"the library returned {status}")


def clblast_gemm(n: int = 1024) -> Job:
    library, (queue, arrays) = c.CDLL("libclblast.so.1"), open_queue()
    data = np.random.default_rng(1).standard_normal((3, n, n), np.float32)
    a, b, product = (arrays.to_device(queue, m) for m in data)
    row_major, plain, size = 101, 111, c.c_size_t(n)

    def matrix(m: Any) -> tuple[object, ...]:
        return pointer(m.data), c.c_size_t(0), size

    def step() -> None:
        shape = row_major, plain, plain, size, size, size
        operands = c.c_float(1), *matrix(a), *matrix(b), c.c_float(0), *matrix(product)
        require(library.CLBlastSgemm(*shape, *operands, c.byref(pointer(queue)), None))
        queue.finish()

    return Job(step, lambda: [product.get()])


def pyopencl_scan(n: int = 1 << 23) -> Job:
    queue, arrays = open_queue()
    terms = arrays.to_device(queue, np.random.default_rng(1).integers(0, 9, n, np.int32))
    scanner = importlib.import_module("pyopencl.scan").InclusiveScanKernel
    scan, sums = scanner(queue.context, np.int32, "a + b", "0"), arrays.empty_like(terms)

    def step() -> None:
        scan(terms, sums, queue=queue)
        queue.finish()

    return Job(step, lambda: [sums.get()])


def pyopencl_sort(n: int = 1 << 20) -> Job:
    queue, arrays = open_queue()
    keys = arrays.to_device(queue, np.random.default_rng(1).integers(0, 1 << 24, n, np.int32))
    sorter = importlib.import_module("pyopencl.algorithm").RadixSort
    sort = sorter(queue.context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    made: list[Any] = []

    def step() -> None:
        made[:] = sort(keys, key_bits=24, queue=queue)[0]
        queue.finish()

    return Job(step, lambda: [made[0].get()])


def pyopencl_random(n: int = 1 << 22) -> Job:
    queue, arrays = open_queue()
    philox = importlib.import_module("pyopencl.clrandom").PhiloxGenerator
    generator = philox(queue.context, seed=1)
    start, numbers = list(generator.counter), arrays.empty(queue, n, np.float32)

    def step() -> None:
        generator.counter = list(start)
        generator.fill_normal(numbers)
        queue.finish()

    def read() -> list[Array]:
        # The stream depends on the device's launch sizes, so only its distribution can be compared.
        return [np.quantile(numbers.get(), np.linspace(0.01, 0.99, 99))]

    return Job(step, read)


def native_filters() -> Job:
    cv2 = importlib.import_module("cv2")
    cv2.ocl.setUseOpenCL(False)
    image = photo(1080, 1920)
    grey = np.ascontiguousarray(image[..., 1])
    return Job(lambda: cv_filters(cv2, image, grey), list)


def native_gemm(n: int = 1024) -> Job:
    """By the BLAS that NumPy was linked with."""
    a, b, product = np.random.default_rng(1).standard_normal((3, n, n), np.float32)
    return Job(lambda: np.matmul(a, b, out=product), list)


# Each with the relative L2 distance by which its outputs may differ.
JOBS: dict[str, tuple[Callable[[], Job], float]] = {
    "opencv_filters": (partial(opencv, cv_filters, 1080, 1920), 2e-3),
    "opencv_colour": (partial(opencv, cv_colour, 1080, 1920), 2e-3),
    "opencv_geometry": (partial(opencv, cv_geometry, 1080, 1920), 2e-3),
    "opencv_denoise": (partial(opencv, cv_denoise, 240, 320), 2e-3),
    "opencv_flow": (partial(opencv, cv_flow, 480, 640), 1e-3),
    "clblast_sgemm": (clblast_gemm, 1e-5),
    "pyopencl_scan": (pyopencl_scan, 0),
    "pyopencl_sort": (pyopencl_sort, 0),
    "pyopencl_random": (pyopencl_random, 5e-3),
}
# The same work without OpenCL.
NATIVE_JOBS: dict[str, Callable[[], Job]] = {
    "native_opencv_filters": native_filters,
    "native_clblast_sgemm": native_gemm,
}


def work(job: Job, folder: Path, steady: bool) -> None:
    job.step()
    first_at = time.monotonic()
    np.savez(folder / "outputs.npz", *job.read())
    times: list[float] = []
    while steady and (len(times) < MIN_STEPS or sum(times) < STEADY_S):
        start = time.monotonic()
        job.step()
        times.append(time.monotonic() - start)
    print(json.dumps([first_at, min(times, default=0) * 1e3]))


if __name__ == "__main__":
    name, folder, steady = sys.argv[1:]
    work((NATIVE_JOBS.get(name) or JOBS[name][0])(), Path(folder), steady == "1")
