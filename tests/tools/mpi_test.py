"""Ranks of Open MPI on one machine."""

import os
import unittest

from tests.tools.harness import BELAY, SUBJECT, ToolTest, read_findings

MPIRUN = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--oversubscribe", "-n", 2]
# Nothing here needs a network, nor hwloc's own use of OpenCL.
MPIRUN += ["--mca", "oob_tcp_if_include", "lo", "--mca", "plm_rsh_agent", "false"]


class MpiTest(ToolTest):
    def mpirun(self, *words):
        cache = self.folder / "cache"
        return self.call(*MPIRUN, *words, XDG_CACHE_HOME=str(cache), HWLOC_COMPONENTS="-opencl")

    def cached_files(self):
        files = [path for path in (self.folder / "cache").rglob("*") if path.suffix]
        return {path.name: path.stat().st_ino for path in files}

    def test_ranks_have_own_files_and_one_cache(self):
        command = [BELAY, "run", "--json=out.%r.jsonl", "--", SUBJECT, "overflow"]
        self.mpirun(*command)
        findings = [read_findings(self.folder / f"out.{rank}.jsonl") for rank in (0, 1)]
        self.assertEqual(
            [[(each["kind"], each["count"]) for each in own] for own in findings],
            [[("out-of-bounds", 16)]] * 2,
        )
        self.assertNotEqual(findings[0][0]["pid"], findings[1][0]["pid"])
        cached = self.cached_files()
        self.assertEqual(sorted(name.rpartition(".")[2] for name in cached), ["build", "so"])

        self.mpirun(*command)
        self.assertEqual(self.cached_files(), cached)
        report = self.call(BELAY, "report", "out.0.jsonl", "out.1.jsonl").stdout
        self.assertIn("seen 32 times in 2 processes", report)

    def test_ranks_keep_to_their_cores(self):
        bound = ["--bind-to", "hwthread:overload-allowed", "--map-by", "hwthread"]
        script = 'echo "$(taskset -cp $$ | sed "s/.*: //") $(exec "$@")"'
        for threads in (0, 3):
            program = [BELAY, "run", f"--threads={threads}", SUBJECT, "cores"]
            ranks = self.mpirun(*bound, "sh", "-c", script, "sh", *program).stdout.splitlines()
            for given, units, *used in map(str.split, ranks):
                self.assertEqual((int(units), set(used)), (threads or 1, {given}))
            given = {rank.split()[0] for rank in ranks}
            self.assertEqual(len(ranks), 2)
            # mpirun may bind to cores outside the mask that it was started with.
            self.assertGreaterEqual(len(given), min(len(os.sched_getaffinity(0)), 2))


if __name__ == "__main__":
    unittest.main()
