"""--trace, --timeline and --profile, on Belay's device and on a vendor's."""

import json
import re
import unittest
from itertools import pairwise

from tests.tools.harness import BELAY, SUBJECT, ToolTest

PREFIX = "belay: trace: "


def calls_in(log):
    """The lines of a trace, without their times."""
    lines = [line.removeprefix(PREFIX) for line in log.splitlines() if line.startswith(PREFIX)]
    return [re.fullmatch(r"(.*) \[[\d.]+ (ns|us|ms|s)\]", line)[1] for line in lines]


class TraceTest(ToolTest):
    def test_calls_are_decoded(self):
        for driver in self.drivers():
            done = self.call(BELAY, "run", f"--driver={driver}", "--trace", SUBJECT, "order")
            trace = re.sub(r"0x[0-9a-f]{9,}", "ADDRESS", "\n".join(calls_in(done.stderr)))
            for expected in [
                "clGetDeviceIDs(platform=platform1, device_type=CL_DEVICE_TYPE_ALL, num_entries=1,"
                " devices={device1}, num_devices=NULL) = CL_SUCCESS",
                "clCreateBuffer(context=context1, flags=CL_MEM_READ_WRITE|CL_MEM_COPY_HOST_PTR,"
                " size=256, host_ptr=ADDRESS) = mem1",
                'clCreateKernel(program=program1, kernel_name="triple") = kernel1:triple',
                "clSetKernelArg(kernel=kernel2:add, arg_index=0, arg_size=8, arg_value={mem1})",
                "global_work_size={64}, local_work_size=NULL, num_events_in_wait_list=1,"
                " event_wait_list={event1}, event={event2}) = CL_SUCCESS",
            ]:
                self.assertIn(expected, trace)

    def test_a_refused_call_shows_its_error(self):
        done = self.call(BELAY, "run", "--trace", SUBJECT, "short-read")
        self.assertRegex(done.stderr, r"clEnqueueReadBuffer\(.*=CL_TRUE, .*\) = CL_INVALID_VALUE")

    def test_polling_loops_fold(self):
        self.call(SUBJECT, "poll", BELAY_TRACE="1", BELAY_LOG="log", BELAY_CHECKS="none")
        calls = calls_in((self.folder / "log").read_text())
        self.assertEqual(sum(call.startswith("clGetEventInfo") for call in calls), 2)
        self.assertIn("... the last call, 499 more times", calls)
        self.assertIn("... the last 2 calls, 499 more times", calls)
        self.assertIn("param_value={CL_SUBMITTED}", "".join(calls))

    def test_folding_loses_no_call(self):
        done = self.call(BELAY, "run", "--trace", "--timeline=out.json", SUBJECT, "order")
        unfolded, written = [], []
        for call in calls_in(done.stderr):
            if repeat := re.fullmatch(r"\.\.\. the last (\d*) ?calls?, (\d+) more times", call):
                unfolded += written[-int(repeat[1] or 1) :] * int(repeat[2])
            else:
                unfolded.append(call)
                written.append(call)
        events = self.read_timeline("call")
        self.assertLess(len(written), len(events) - 50)
        self.assertEqual(
            unfolded,
            [f"{e['name']}({e['args']['arguments']}) = {e['args']['result']}" for e in events],
        )

    def read_timeline(self, *categories):
        events = json.loads((self.folder / "out.json").read_text())
        chosen = [event for event in events if event.get("cat") in categories]
        return sorted(chosen, key=lambda event: event["ts"])

    def test_timeline_has_the_order_that_the_result_proves(self):
        for driver in self.drivers():
            options = [f"--driver={driver}", "--timeline=out.json"]
            result = int(self.call(BELAY, "run", *options, SUBJECT, "order").stdout)
            commands = self.read_timeline("kernel", "command")
            value = 0
            for command in commands[:-1]:
                value = {"add": value + 1, "triple": value * 3}[command["name"]] % 2**32
            self.assertEqual((len(commands), value), (84, result))
            self.assertEqual([each["args"]["number"] for each in commands[:3]], [2, 1, 3])
            self.assertNotEqual(commands[0]["tid"], commands[1]["tid"])
            for earlier, later in pairwise(commands):
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"] + 0.002)

            calls = [e for e in self.read_timeline("call") if e["name"].startswith("clEnqueue")]
            for command in commands:
                self.assertLessEqual(calls[command["args"]["number"] - 1]["ts"], command["ts"])
            read_call, read = calls[-1], commands[-1]
            self.assertEqual((read["name"], read["args"]["bytes"]), ("clEnqueueReadBuffer", 256))
            self.assertLessEqual(read["ts"] + read["dur"], read_call["ts"] + read_call["dur"])

    def test_threads_and_processes_share_a_timeline(self):
        script = '"$0" threads & "$0" threads; wait'
        self.call(BELAY, "run", "--timeline=out.json", "sh", "-c", script, SUBJECT)
        commands = self.read_timeline("command")
        self.assertEqual(len(commands), 2 * 3 * 40)
        self.assertEqual(len({(each["pid"], each["tid"]) for each in commands}), 2 * 3)

    def test_a_failed_command_is_marked(self):
        self.call(BELAY, "run", "--timeline=out.json", SUBJECT, "overflow")
        kernels = self.read_timeline("kernel")
        self.assertEqual([(each["name"], each["ph"]) for each in kernels], [("square", "i")] * 2)

    def test_another_file_is_not_overwritten(self):
        (self.folder / "notes").write_text("keep this\n")
        done = self.call(SUBJECT, "poll", BELAY_TIMELINE="notes")
        self.assertEqual(done.stderr.count("the file holds something else"), 1)
        self.assertEqual((self.folder / "notes").read_text(), "keep this\n")

    def test_profile_counts_commands(self):
        for driver in self.drivers():
            options = [f"--driver={driver}", "--profile", "--kernel-timeout=100s", "--checks=all"]
            done = self.call(BELAY, "run", *options, SUBJECT, "order")
            rows = re.findall(r"([\d.]+)% +(\d+) .* (\d+|-)  (.*)", done.stderr)
            self.assertEqual(
                {name: (count, size) for _, count, size, name in rows},
                {
                    "kernel add": ("55", "-"),
                    "kernel triple": ("28", "-"),
                    "clEnqueueReadBuffer": ("1", "256"),
                },
            )
            self.assertAlmostEqual(sum(float(row[0]) for row in rows), 100, delta=0.4)
            self.assertNotRegex(done.stderr, r"\[(leak|invalid-handle|api-error)\]")

    def test_the_program_cannot_tell_that_profiling_is_on(self):
        for driver in self.drivers():
            plain, profiled = (
                self.call(BELAY, "run", f"--driver={driver}", option, SUBJECT, "profiling")
                for option in ("--profile=no", "--profile")
            )
            self.assertEqual(profiled.stdout, plain.stdout)
            self.assertRegex(profiled.stderr, r"% +3 .* 12  clEnqueueWriteBuffer")


if __name__ == "__main__":
    unittest.main()
