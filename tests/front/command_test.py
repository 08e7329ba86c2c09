"""`belay cc`, and what becomes of a build when the compiler is missing or killed."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["BELAY_BUILD"])
KERNEL = "kernel void NAME(global int *a) { a[get_global_id(0)] = 1; }\n"


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def reader_of(fifo):
    """The other process that has this FIFO open."""
    for _ in range(1000):
        for process in Path("/proc").glob("[0-9]*"):
            try:
                is_reader = any(os.readlink(fd) == str(fifo) for fd in process.glob("fd/*"))
            except OSError:
                continue
            if is_reader and int(process.name) != os.getpid():
                return int(process.name)
        time.sleep(0.01)
    raise AssertionError("nobody reads the FIFO")


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.belay = BUILD / "bin/belay"

    def start(self, source, *options):
        (self.folder / "a.cl").write_text(source)
        return subprocess.Popen(
            [self.belay, "cc", "a.cl", *options],
            cwd=self.folder,
            env=os.environ | {"XDG_CACHE_HOME": str(self.folder)},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def expect(self, process, status, words):
        output = process.communicate(timeout=120)[0]
        self.assertIn(words, output)
        self.assertEqual(process.returncode, status, output)

    def test_names_each_kernel_and_each_mistake(self):
        self.expect(self.start(KERNEL, "-D", 'NAME=fill /* \\ " */'), 0, "fill")
        self.expect(self.start("\n  oops"), 1, "a.cl:2:3: error")
        self.expect(self.start(KERNEL, "-bogus"), 2, "'-bogus' is not a build option")

    def test_refuses_sub_groups_that_cannot_run_in_lanes(self):
        source = """kernel void k(global int *a) {
            unsigned _BitInt(128) left = (unsigned _BitInt(128))a[get_global_id(0)] << 100, sum;
            _BitInt(128) right = (_BitInt(128))a[64] << 101;
            a[0] = sub_group_any(__builtin_add_overflow(left, right, &sum));
        }"""
        self.expect(self.start(source), 1, "uses sub-groups, but computes with a type")

    def test_compiler_missing_or_broken(self):
        for part in ("bin", "lib/belay"):
            (self.folder / part).mkdir(parents=True)
        self.belay = shutil.copy(self.belay, self.folder / "bin")
        self.expect(self.start(KERNEL), 1, "belay-cc: No such file or directory")
        compiler = self.folder / "lib/belay/belay-cc"
        compiler.write_text("#!/bin/sh\necho 'libLLVM is missing' >&2\nexit 127\n")
        compiler.chmod(0o755)
        self.expect(self.start(KERNEL), 1, "libLLVM is missing\nerror: the compiler, belay-cc,")

    def test_each_process_of_the_compiler_killed(self):
        fifo = self.folder / "slow.h"
        os.mkfifo(fifo)
        # Clang is a resident's grandchild, in the process group of the worker that asked for it.
        cases = [
            (lambda clang: clang, "clang died of a signal"),
            (parent_of, "clang died of a signal"),
            (os.getpgid, "the compiler died of a signal"),
            (lambda clang: parent_of(os.getpgid(clang)), "without an answer"),
        ]
        for choose, message in cases:
            process = self.start('#include "slow.h"')
            with fifo.open("w"):
                victim = choose(reader_of(fifo))
                self.assertIn(Path(f"/proc/{victim}/comm").read_text(), ("clang\n", "belay-cc\n"))
                os.kill(victim, signal.SIGKILL)
                self.expect(process, 1, message)
            fifo.unlink()
            os.mkfifo(fifo)
        self.expect(self.start(KERNEL), 0, "NAME")

    def test_goes_on_when_a_resident_dies(self):
        fifo = self.folder / "slow.h"
        os.mkfifo(fifo)
        # With __TIME__ in the source, Clang runs twice.
        process = self.start('#include "slow.h"\nconstant char t[] = __TIME__;\n' + KERNEL)
        with fifo.open("w"):
            os.kill(parent_of(parent_of(reader_of(fifo))), signal.SIGKILL)
            fifo.unlink()
            fifo.touch()
        self.expect(process, 0, "NAME")

    def test_works_without_the_resident(self):
        (self.folder / "bin").mkdir()
        (self.folder / "lib/belay").mkdir(parents=True)
        self.belay = shutil.copy(self.belay, self.folder / "bin")
        shutil.copy(BUILD / "lib/belay/belay-cc", self.folder / "lib/belay")
        (self.folder / "lib/belay/builtins").symlink_to(BUILD / "lib/belay/builtins")
        self.expect(self.start(KERNEL), 0, "NAME")


if __name__ == "__main__":
    unittest.main()
