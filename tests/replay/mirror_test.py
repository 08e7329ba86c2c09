"""The costly kernel checks on a vendor's driver."""

from tests.replay.scripted import ScriptedTest

ALL = "--checks=all,-long-kernel"
RACE = "kernel void k(global int *a) {\n  a[0] += get_global_id(0);\n}\n"
ADD = "kernel void k(global int *a) { a[get_global_id(0)] += 1; }"
DIVERGE = """kernel void k(global int *a, int n) {
    a[get_global_id(0)] = 99;
    if (get_local_id(0) < n)
        barrier(CLK_LOCAL_MEM_FENCE);
}"""


class Mirror(ScriptedTest):
    def test_a_race_reads_as_on_belays_device(self):
        script = "buffer 4 launch 64 16 finish"
        own, mirrored = (self.play(RACE, script, ALL, driver) for driver in self.both_drivers())
        self.assertEqual(mirrored.stdout, "finished\n")
        for key in "kind", "severity", "message", "kernel", "stack", "related", "count":
            self.assertEqual(mirrored.findings[0][key], own.findings[0][key])

    def test_a_divergent_barrier_never_reaches_the_device(self):
        script = "buffer 16 int 3" + " launch 16 8 finish" * 5 + " print 0 1"
        done = self.play(DIVERGE, script, ALL, self.vendor())
        self.assertEqual(
            (done.stdout, done.kinds), ("failed\n" * 5 + "1\n", ["barrier-divergence"])
        )

    def test_new_shapes_and_scalars_are_mirrored(self):
        repeats = "buffer 16 int 8" + " launch 16 8" * 10
        done = self.play(DIVERGE, repeats + " finish", ALL, self.vendor())
        self.assertIn("mirrored 3 of 10 launches on Belay's device; 7 left out", done.stderr)
        self.assertIn("no findings; not everything was checked", done.stderr)
        for change in "launch 16 16", "again 0 int 7 launch 16 8":
            done = self.play(DIVERGE, f"{repeats} {change} finish", ALL, self.vendor())
            self.assertEqual(done.kinds, ["barrier-divergence"])

    def test_a_huge_launch_is_sampled_with_its_edges(self):
        source = """kernel void k(global int *a) {
            if (get_global_id(0) >= get_global_size(0) - 2) a[0] = get_global_id(0);
        }"""
        done = self.play(source, "buffer 1 launch 0x1000000 64 finish", ALL, self.vendor())
        self.assertEqual(done.kinds, ["data-race"])
        self.assertRegex(
            done.gaps[0]["message"], r"only partly mirrored[\s\S]* [56]\.?\d?% of the work"
        )

    def test_a_kernel_that_outlasts_the_mirror_still_runs(self):
        source = """kernel void k(global uint *a) {
            uint x = 1;
            for (int i = 0; i < 100000000; i++) x = x * x + 1;
            a[0] = x | 1;
        }"""
        options = [ALL, "--mirror-time=1us", self.vendor()]
        done = self.play(source, "buffer 1 launch 1 1 finish", *options)
        self.assertEqual((done.stdout, done.kinds), ("finished\n", []))
        self.assertIn("had not ended", done.gaps[0]["message"])

    def test_the_vendors_macros_count(self):
        source = RACE.replace("  a[0]", "#ifndef __x86_64__\nreturn;\n#endif\na[0]")
        source = source.replace("#ifndef __x86_64__", "#ifndef POCL_DEVICE_ADDRESS_BITS")
        self.assertEqual(self.play(source, "buffer 1 launch 8 8", ALL).kinds, [])
        done = self.play(source, "buffer 1 launch 8 8 finish", ALL, self.vendor())
        self.assertEqual(done.kinds, ["data-race"])

    def test_what_the_mirror_cannot_run_is_a_gap(self):
        source = "global int n; kernel void k(global int *a) { a[0] = ++n; }"
        script = "buffer 1 launch 1 1 launch 1 1 print 0 0"
        done = self.play(source, script, ALL, self.vendor(), build="-cl-std=CL2.0")
        self.assertEqual((done.stdout, done.kinds), ("2\n", []))
        self.assertIn(
            "kernel 'k' is not mirrored on Belay's device", [g["title"] for g in done.gaps]
        )


class SubGroups(ScriptedTest):
    def test_the_vendors_width(self):
        """On PoCL from version 4 on, a sub-group is a row of its work-group."""
        source = "kernel void k(global int *a) { a[get_global_id(0)] = sub_group_reduce_add(1); }"
        for width in 4, 32:
            script = f"buffer 64 launch 64 {width} finish"
            options = ["--compare", self.vendor()]
            done = self.play(source, script, *options, build="-cl-std=CL3.0", status=None)
            if done.returncode:
                self.skipTest("this driver has no sub-groups")
            self.assertEqual(done.findings + done.gaps, [])


class Unset(ScriptedTest):
    def kinds(self, script, source=ADD):
        return self.play(source, script + " finish", ALL, self.vendor()).kinds

    def test_writes_by_the_host(self):
        self.assertEqual(self.kinds("fresh 16 write 0 0 15 launch 16 4"), ["uninitialized-read"])
        self.assertEqual(self.kinds("fresh 16 write 0 0 15 write 0 15 1 launch 16 4"), [])

    def test_writes_by_kernels(self):
        source = ADD + "kernel void fill(global int *a) { a[get_global_id(0)] = 1; }"
        script = "kernel fill fresh 16 launch {} 4 kernel k again 0 launch 16 4"
        self.assertEqual(self.kinds(script.format(12), source), ["uninitialized-read"])
        self.assertEqual(self.kinds(script.format(16), source), [])

    def test_writes_through_sub_buffers(self):
        script = "fresh 2048 kernel k part 0 1024 16 write {} 16 launch 16 4"
        self.assertEqual(self.kinds(script.format("0 1024")), [])
        self.assertEqual(self.kinds(script.format("1 0")), [])
        self.assertEqual(self.kinds(script.format("0 0")), ["uninitialized-read"])

    def test_a_write_that_is_enqueued_later_but_runs_first(self):
        self.assertEqual(self.kinds("fresh 16 gate launch 16 4 queue write 0 0 16 open"), [])


class Harmless(ScriptedTest):
    def each_way(self):
        for option in ALL, "--compare", "--capture=captures":
            yield option, self.vendor()

    def test_results_and_output_come_once(self):
        source = 'kernel void k(global int *a) { printf("%d\\n", ++a[2]); }'
        for options in self.each_way():
            done = self.play(source, "hidden 4 launch 1 1 finish launch 1 1 finish", *options)
            self.assertEqual(done.stdout, "3\nfinished\n4\nfinished\n")
            self.assertEqual(done.findings + done.gaps, [])

    def test_user_events_queues_and_callbacks(self):
        script = (
            "buffer 8 gate launch 8 4 queue launch 8 4 open finish call 8 4 launch 8 4 print 0 7"
        )
        for options in self.each_way():
            done = self.play(ADD, script, *options)
            self.assertEqual((done.stdout, done.findings + done.gaps), ("finished\n11\n", []))

    def test_threads(self):
        for options in self.each_way():
            done = self.play(ADD, "threads 8", *options)
            self.assertEqual((done.stdout, done.findings + done.gaps), ("6\n" * 3, []))

    def test_a_launch_behind_a_user_event_is_mirrored_late(self):
        done = self.play(RACE, "buffer 1 gate launch 8 8 open finish", ALL, self.vendor())
        self.assertEqual(done.kinds, ["data-race"])

    def test_a_launch_that_the_driver_refuses(self):
        for options in self.each_way():
            done = self.play(RACE, "buffer 1 launch 9 8", *options, status=1)
            self.assertIn("error -54", done.stdout)
            self.assertNotIn("data-race", done.kinds)
