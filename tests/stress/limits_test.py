"""Under `ulimit -v`: up to each limit a program works, and past it the refusal names the limit and
leaves the context usable. A limit on CPU time stops any refusal that would not be quick."""

import unittest
from resource import RLIMIT_AS, RLIMIT_CPU

from tests.stress.harness import BROKEN, IS_SANITIZED, REFUSED, UNDER_RUN, WORKED, StressTest

KIB, MIB = 1 << 10, 1 << 20


def kernel(body="", before=""):
    return f"{before}\nkernel void k(global int *a, local int *b) {{ {body}; *a = 42; }}\n"


def with_array(declaration, between=""):
    return kernel(f"{declaration}; p[*a] = 1; {between}; *b = p[*a + 1]")


def doubling(first, step, count):
    return first + "".join(step.format(i=i, j=i + 1) for i in range(count))


@unittest.skipIf(IS_SANITIZED, "ASan needs unlimited address space")
class LimitsTest(StressTest):
    def attempt(self, status, phrase, *words, source=None, options="", mib=1024, cpu_s=20, **more):
        (self.folder / "k.cl").write_text(source or kernel())
        (self.folder / "options").write_text(options)
        limits = {RLIMIT_AS: mib * MIB, RLIMIT_CPU: cpu_s}
        process = self.start(
            *UNDER_RUN, "source=k.cl", "options=options", *words, limits=limits, **more
        )
        self.expect(process, status, phrase)

    def works(self, *words, **more):
        self.attempt(WORKED, "belay: no findings\n", *words, **more)

    def refuses(self, phrase, *words, **more):
        self.attempt(REFUSED, phrase, *words, **more)

    def test_source_and_options(self):
        self.works(source=kernel().ljust(64 * MIB))
        self.refuses("limit of 64 MiB", source=kernel().ljust(64 * MIB + 1))
        self.works(options=" " * MIB)
        self.refuses("limit of 1 MiB", options=" " * (MIB + 1))

    def test_nesting(self):
        self.works(source=kernel("{" * 2000 + "}" * 2000))
        self.refuses("maximum of 2048", source=kernel("{" * 300000))
        self.refuses("the limit is 200 levels", source='#include "k.cl"\n')
        self.refuses("limit of 64 MiB of stack", source=kernel("*a = " + "!" * 1000000 + "*a"))

    def test_private_memory(self):
        self.works(source=with_array(f"char p[{16 * MIB}]"))
        for size in (16 * MIB + 1, 1 << 50):
            self.refuses("the limit is 16 MiB", source=with_array(f"char p[{size}]"))
        source = with_array(f"char p[{MIB}]", "barrier(CLK_LOCAL_MEM_FENCE)")
        self.works("group=64", source=source)
        self.refuses("private variables; ulimit allows 1024 MiB", "group=4096", source=source)

    def test_local_memory(self):
        phrase = f"local memory, but the device has {256 * KIB}"
        self.works(f"local={256 * KIB}")
        self.refuses(phrase, f"local={256 * KIB + 1}")
        self.refuses(phrase, f"local={(1 << 64) - 1}")
        self.refuses(phrase, source=with_array(f"local char p[{1 << 50}]"))

    def test_work_group(self):
        self.works("group=4096")
        self.refuses("the device's limit, 4096", "group=4097")

    def test_variables(self):
        def attempt(space, size):
            source = kernel("*b = p[*a]", f"{space} char p[{size}] = {{0}};")
            return {"source": source, "options": "-cl-std=CL3.0"}

        self.works(**attempt("global", 64 * MIB))
        self.refuses("ulimit allows 1024 MiB", **attempt("global", 1024 * MIB))
        for space in ("global", "constant"):
            self.refuses("limit of 1024 MiB", **attempt(space, 1 << 40))

    def test_buffer(self):
        self.works("buffer=most")
        self.works(f"buffer={700 * MIB}")
        self.refuses("ulimit allows 1024 MiB", f"buffer={1020 * MIB}")
        self.refuses(f"CL_DEVICE_MAX_MEM_ALLOC_SIZE, {512 * MIB}", f"buffer={1 << 62}")

    def test_size_of_a_kernel(self):
        calls = doubling("void f0() {}", "void f{j}() {{ f{i}(); f{i}(); }}", 70)
        self.refuses("limit of 16777216 instructions", source=kernel("f70()", calls))

    def test_memory_of_the_compiler(self):
        bomb = doubling("", "#define A{j}(x) A{i}(x##x)\n", 40) + "A40(a)\n"
        self.refuses("ulimit limits the compiler to 512 MiB", source=bomb, mib=512)

    def test_time_of_the_compiler(self):
        endless = doubling("#define A0\n", "#define A{j} A{i} A{i}\n", 60) + "A60\n"
        self.refuses("ulimit limits the compiler to 2 s", source=endless, cpu_s=2)

    def test_a_small_ulimit_is_enough_for_every_check(self):
        self.works(mib=512, BELAY_CHECKS="all", BELAY_THREADS="16")

    def test_a_ulimit_too_small_for_the_compiler(self):
        self.attempt(BROKEN, "ulimit allows 128 MiB", mib=128)


if __name__ == "__main__":
    unittest.main()
