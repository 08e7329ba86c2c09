"""Faults around the driver, as a whole program meets them. Each ends in success or a clear error,
and the next run works."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import unittest
from resource import RLIMIT_FSIZE, RLIMIT_NOFILE

from tests.stress.harness import (
    ATTEMPT,
    BROKEN,
    BUILD,
    IS_SANITIZED,
    NO_CONTEXT,
    REFUSED,
    UNDER_RUN,
    WORKED,
    StressTest,
)

FAULTY = "kernel void k(global int *a, local int *b) { a[1] = 0; }"
SABOTAGE = str(BUILD / "tests/stress/libsabotage.so")
PRIVATE = ["unshare", "--user", "--map-root-user", "--mount"]


def can_mount():
    mount = [*PRIVATE, "mount", "-t", "tmpfs", "none", "/mnt"]
    return subprocess.run(mount, capture_output=True).returncode == 0


class ProcessTest(StressTest):
    def in_each_way(self, before):
        for words in ([ATTEMPT], UNDER_RUN):
            shutil.rmtree(self.cache)
            self.expect(self.start(*words, before=before), WORKED)
            self.assertEqual(len(list(self.cache.glob("belay/*.*"))), 2)

    def test_children_ignored(self):
        self.in_each_way(lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))

    def test_streams_closed(self):
        self.in_each_way(lambda: os.closerange(0, 3))

    def test_a_report_with_nowhere_to_go(self):
        (self.folder / "k.cl").write_text(FAULTY)

        def lose_the_reader():
            reader, writer = os.pipe()
            os.dup2(writer, 2)
            os.close(reader)

        def fill_the_disk():
            os.dup2(os.open("/dev/full", os.O_WRONLY), 2)

        for before in (lambda: os.closerange(0, 3), lose_the_reader, fill_the_disk):
            for words in ([ATTEMPT], UNDER_RUN):
                process = self.start(*words, "source=k.cl", before=before, BELAY_JSON="found")
                self.expect(process, REFUSED)
                (line,) = (self.folder / "found").read_text().splitlines()
                self.assertIn('"out-of-bounds"', line)
                (self.folder / "found").unlink()

    def test_sixteen_processes_build_one_program(self):
        for process in [self.start(ATTEMPT) for _ in range(16)]:
            self.assertEqual(self.expect(process, WORKED), "")
        self.assertEqual(len(list(self.cache.glob("belay/*.*"))), 2)

    @unittest.skipIf(IS_SANITIZED, "ASan must be the first library")
    def test_killed_during_each_write_to_the_cache(self):
        for count in itertools.count(1):
            shutil.rmtree(self.cache)
            process = self.start(ATTEMPT, LD_PRELOAD=SABOTAGE, CUT_SHORT_AT=str(count))
            if process.wait() != -signal.SIGKILL:
                break
            self.assertEqual(self.expect(self.start(ATTEMPT), WORKED), "")
        self.expect(process, WORKED)
        self.assertGreater(count, 4)

    @unittest.skipIf(IS_SANITIZED, "ASan must be the first library")
    def test_each_allocation_fails_with_every_check_on(self):
        (self.folder / "k.cl").write_text(FAULTY)
        words, variables = [ATTEMPT, "source=k.cl"], {"BELAY_CHECKS": "all", "BELAY_JSON": "found"}
        self.expect(self.start(*words, **variables), REFUSED)
        for count in itertools.count(1):
            process = self.start(*words, LD_PRELOAD=SABOTAGE, FAIL_AT=str(count), **variables)
            output = process.communicate(timeout=300)[0]
            if "sabotaged" not in output:
                break
            self.assertIn(process.returncode, (NO_CONTEXT, REFUSED, BROKEN), (count, output))
        self.assertEqual(process.returncode, REFUSED)
        self.assertGreater(count, 50)
        for line in (self.folder / "found").read_text().splitlines():
            self.assertIn("message", json.loads(line))

    def test_compiler_missing_and_then_back(self):
        shutil.copytree(BUILD / "bin", self.folder / "bin")
        shutil.copytree(BUILD / "lib", self.folder / "lib", copy_function=shutil.copy)
        compiler = self.folder / "lib/belay/belay-cc"
        words = [self.folder / "bin/belay", "run", ATTEMPT]
        compiler.rename(self.folder / "away")
        self.expect(self.start(*words), BROKEN, "belay-cc: No such file or directory")
        (self.folder / "away").rename(compiler)
        self.expect(self.start(*words), WORKED, "no findings")

    @unittest.skipIf(IS_SANITIZED, "ASan needs descriptors of its own")
    def test_descriptors_run_out(self):
        for count in itertools.count(6):
            process = self.start(*UNDER_RUN, limits={RLIMIT_NOFILE: count})
            output = process.communicate(timeout=300)[0]
            if process.returncode == WORKED:
                break
            self.assertGreater(process.returncode, 0, output)
            self.assertRegex(output, "Too many open files|descriptors")
            self.assertLess(count, 64)

    def test_files_may_not_grow(self):
        (self.folder / "k.cl").write_text(FAULTY)
        words = [ATTEMPT, "source=k.cl"]
        self.expect(self.start(*words, limits={RLIMIT_FSIZE: 0}), BROKEN)
        self.expect(self.start(*UNDER_RUN, limits={RLIMIT_FSIZE: 0}), 125, "File too large")
        self.expect(self.start(*words), REFUSED)
        process = self.start(*words, limits={RLIMIT_FSIZE: 0}, BELAY_JSON="found")
        self.expect(process, REFUSED, "found: File too large")


@unittest.skipUnless(can_mount(), "this system allows no private mounts")
class FileSystemTest(StressTest):
    def on_tmpfs(self, options, script):
        """The script has the cache as $1, and runs the program by `attempt`."""
        prelude = f'attempt() {{ "$0"; }}; mount -t tmpfs -o {options} none "$1"\n'
        process = self.start(*PRIVATE, "sh", "-ec", prelude + script, ATTEMPT, self.cache)
        return self.expect(process, WORKED).split()

    def test_full_cache(self):
        # The disk fills at another point each time: before, in and between the entries.
        script = """
            for pages in 0 1 2 3; do
                rm -rf "$1"/*; head -c $((65536 - pages * 4096)) /dev/zero >"$1/filler"
                attempt
            done
            find "$1" -name '*.so*' -o -name '*.build.*'
            rm "$1/filler"; attempt; ls "$1"/belay/*.so
        """
        self.assertEqual(len(self.on_tmpfs("size=64k", script)), 1)

    def test_no_inodes(self):
        self.assertEqual(self.on_tmpfs("nr_inodes=2", 'attempt; ls "$1/belay"'), [])

    def test_read_only_cache(self):
        script = """
            attempt; mount -o remount,bind,ro "$1"; attempt
            mount -o remount,bind,rw "$1"; rm "$1"/belay/*; mount -o remount,bind,ro "$1"; attempt
            ls "$1/belay"
        """
        self.assertEqual(self.on_tmpfs("size=1m", script), [])

    def test_noexec_cache(self):
        self.assertEqual(len(self.on_tmpfs("noexec", 'attempt; attempt; ls "$1"/belay/*.so')), 1)


if __name__ == "__main__":
    unittest.main()
