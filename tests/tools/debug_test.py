"""Kernels under gdb and perf."""

import re
import unittest

from tests.tools.harness import BELAY, SUBJECT, ToolTest, line_of

SOURCE = """struct pair { int a; float b; };
global int launches = 40;
int twice(int n)
{
    int doubled = 2 * n;
    return doubled;
}
kernel void probe(global uint *out)
{
    local int shared[4];
    int id = get_global_id(0);
    float4 v = (float4)(id, 1, 2, 3);
    int squares[3] = {0, id, id * id};
    struct pair p = {id, 0.5f};
    global uint *mine = out + id;
    shared[get_local_id(0)] = twice(id);
    atomic_inc(&launches);
    barrier(CLK_LOCAL_MEM_FENCE);
    *mine = shared[3] + squares[2] + p.a + v.x;
    out[id * STRIDE] += id ? 0 : twice(50);
}
"""
BUSY_SOURCE = """kernel void probe(global uint *out)
{
    uint x = get_global_id(0);
    for (int i = 0; i < 3000000; i++)
        x = x * x + i;
    out[get_global_id(0)] = x;
}
"""
# LeakSanitizer stops threads with ptrace, which it cannot under a debugger.
VARIABLES = {"ASAN_OPTIONS": "detect_leaks=0", "BELAY_THREADS": "1", "DEBUGINFOD_URLS": ""}


def probe(options):
    return [SUBJECT, "source", SOURCE, f"-cl-std=CL3.0 {options}", 8, 4]


def printed(output):
    return re.findall(r"\$\d+ = (.*)", output)


class DebugTest(ToolTest):
    def run_gdb(self, program, *commands):
        feed = "".join(f"{command}\n" for command in commands)
        return self.call(BELAY, "run", "--gdb", *program, feed=feed, **VARIABLES)

    def test_stops_in_the_faulting_kernel_line(self):
        done = self.run_gdb(probe("-DSTRIDE=10"), "print id", "continue", "continue")
        self.assertIn("stopped at line 20: out-of-bounds read in kernel 'probe'", done.stderr)
        self.assertIn("stopped at line 20: out-of-bounds write in kernel 'probe'", done.stderr)
        stops = re.findall(r" probe \(out=0x\w+\)\s+at program.cl:20\n20\s+out\[id", done.stdout)
        self.assertEqual(len(stops), 2, done.stdout)
        self.assertEqual(printed(done.stdout), ["7"])
        self.assertIn("exited normally", done.stdout)

    def test_stops_once_for_a_repeated_fault(self):
        done = self.run_gdb([SUBJECT, "overflow"], "print i", "continue")
        self.assertEqual(printed(done.stdout), ["64"])
        self.assertIn("exited normally", done.stdout)

    def test_stops_in_the_faulting_call(self):
        done = self.run_gdb([SUBJECT, "short-read"], "print small != 0", "continue")
        self.assertRegex(done.stdout, rf"(?s)in short_read .*subject.c:{line_of('values, small')}")
        self.assertEqual(printed(done.stdout), ["1"])

    def test_breaks_on_lines_and_prints_variables(self):
        commands = [
            "set breakpoint pending on",
            "break program.cl:6 if n == 2",
            "break program.cl:19 if id == 5",
            "run",
            *("print doubled", "up", "print id", "continue"),
            *("print v", "print squares", "print p", "print shared", "print launches"),
            *("print mine - out", "print *mine", "next", "print *mine"),
        ]
        options = [word for command in commands for word in ("-ex", command)]
        program = probe("-DSTRIDE=1 -g -cl-opt-disable")
        done = self.call("gdb", "-nx", "-batch", *options, "--args", *program, **VARIABLES)
        self.assertEqual(
            printed(done.stdout),
            ["4", "2", "{5, 1, 2, 3}", "{0, 5, 25}", "{a = 5, b = 0.5}", "{8, 10, 12, 14}", "48"]
            + ["5", "0", "49"],
            done.stdout + done.stderr,
        )

    def test_options_for_debugging_change_no_result(self):
        for options in ("", "-g", "-cl-opt-disable", "-g -cl-opt-disable"):
            done = self.call(*probe(f"-DSTRIDE=1 {options}"))
            self.assertEqual((done.stdout, done.stderr), ("106\n", ""), options)

    def test_stops_in_the_kernel_at_a_timeout_and_a_divergent_barrier(self):
        for body, kind in {
            "ulong n = 0; while (!out[0]) n++;": "kernel-timeout",
            "if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE);": "barrier-divergence",
        }.items():
            source = f"kernel void probe(global volatile uint *out) {{ {body} }}"
            limit = "--kernel-timeout=200ms" if kind == "kernel-timeout" else "--"
            done = self.run_gdb([limit, SUBJECT, "source", source, "", 8, 8], "continue")
            self.assertRegex(done.stderr, rf"stopped at line 1: .*\[{kind}\]")
            self.assertRegex(done.stdout, r"#\d+ +(0x\w+ in )?probe ")

    def test_perf_names_kernels(self):
        record = ["perf", "record", "--event=cpu-clock:u", "--no-buildid-cache", "--output=data"]
        trial = self.call(*record, "true", status=None)
        if trial.returncode:
            self.skipTest(f"this system does not let perf sample: {trial.stderr}")
        self.call(*record, SUBJECT, "source", BUSY_SOURCE, "", 64, 64, **VARIABLES)
        report = self.call("perf", "report", "--input=data", "--stdio", "--sort=symbol")
        self.assertRegex(report.stdout, r"%\s+\[\.\] probe\b")


if __name__ == "__main__":
    unittest.main()
