"""--compare. A kernel stands in for a wrong compiler, or for a GPU's rounding, by asking which
compiler it has: the mirror takes over a vendor's reserved macros, but not its built-ins."""

from tests.replay.scripted import ScriptedTest

PRELUDE = """
#if __has_builtin(__builtin_elementwise_popcount)
#define PICK(on_belay, on_vendor) (on_belay)
#else
#define PICK(on_belay, on_vendor) (on_vendor)
#endif
#define I get_global_id(0)
#define OFF(x, ulps) PICK(x, as_float(as_int(x) + (ulps)))
"""
FIRST_LINE = PRELUDE.count("\n") + 1


class Comparing(ScriptedTest):
    def compare(self, parameters, body, script, *options, build=""):
        source = f"{PRELUDE}kernel void k({parameters}) {{\n{body}\n}}"
        words = ["--compare", self.vendor(), *options]
        return self.play(source, script + " finish", *words, build=build)

    def mismatch(self, *arguments, **named):
        (finding,) = self.compare(*arguments, **named).findings
        self.assertEqual((finding["kind"], finding["severity"]), ("result-mismatch", "error"))
        return finding


class Differences(Comparing):
    def test_the_report(self):
        body = "b[I] = 1;\nif (I > 5)\n  b[I].y = PICK(7, -8);"
        script = "buffer 4 buffer 32 launch 16 4 launch 16 4 print 1 13"
        done = self.compare("global int *a, global int2 *b", body, script)
        (finding,) = done.findings
        self.assertEqual(done.stdout, "-8\nfinished\n")
        self.assertRegex(finding["message"], r"b\[6\].y is -8 on .*, but 7 on Belay's device")
        self.assertIn("9 more elements", finding["message"])
        place = finding["kernel"]
        self.assertEqual((place["line"], place["argument"]), (FIRST_LINE + 3, "b"))
        self.assertEqual((place["work_item"], finding["count"]), ([6, 0, 0], 1))

    def test_a_store_that_only_the_vendor_makes(self):
        finding = self.mismatch(
            "global int *a", "if (PICK(I > 99, 1)) a[2] = 0;", "buffer 4 launch 1 1"
        )
        self.assertIn("does not store it", finding["message"])

    def test_an_image(self):
        body = "write_imagef(out, (int2)(I, 1), (float4)(0, I == 2 ? PICK(0, 1) : 0, 0, 0));"
        finding = self.mismatch("write_only image2d_t out", body, "image 4 launch 4 4")
        self.assertIn("channel 1 of pixel (2,1,0) of 'out' is 255", finding["message"])
        self.assertEqual(finding["kernel"]["line"], FIRST_LINE + 1)

    def test_one_wrong_real_among_rounded_ones(self):
        body = """float x = sin(I * 0.1f) + 2;
            ((global float *)a)[I] = I == 77 ? PICK(x, x * 1.05f) : OFF(x, 2);"""
        for element in "float", "uchar":
            finding = self.mismatch(f"global {element} *a", body, "buffer 1024 launch 1024 0")
            self.assertEqual(finding["kernel"]["work_item"], [77, 0, 0])

    def test_atomics_whose_order_cannot_matter(self):
        self.mismatch("global int *a", "atomic_add(a, PICK(1, 2));", "buffer 1 launch 64 8")

    def test_the_tolerance(self):
        case = "global float *a", "a[I] = OFF(sqrt(I + 2.0f), 1000);", "buffer 64 launch 64 8"
        self.mismatch(*case)
        self.assertEqual(self.compare(*case, "--tolerance=1000").kinds, [])
        self.mismatch(case[0], "a[I] = OFF(I + 2.0f, 1);", case[2], "--tolerance=0")

    def test_behind_a_user_event(self):
        self.mismatch("global int *a", "a[I] = PICK(1, 2);", "buffer 4 gate launch 4 4 open")

    def test_its_capture_differs_again(self):
        self.mismatch(
            "global int *a", "a[I] = PICK(1, 2);", "buffer 4 launch 4 4", "--capture=captures"
        )
        done = self.belay("replay", "--compare", self.vendor(), *self.captures())
        self.assertEqual(done.kinds, ["result-mismatch"])

    def test_a_fault_is_still_made_safe(self):
        done = self.compare("global int *a", "a[I * 100000000] = 1;", "buffer 4 launch 4 4")
        self.assertEqual((done.stdout, done.kinds), ("failed\n", ["out-of-bounds"]))


class Innocent(Comparing):
    def expect(self, words, *arguments, **named):
        done = self.compare(*arguments, **named)
        self.assertEqual(done.findings + done.gaps, [])
        self.assertIn(words, done.stderr)

    def rounds(self, element, body, build=""):
        script = "buffer 4096 launch 4096 64"
        self.expect("1 different by rounding", f"global {element} *a", body, script, build=build)

    def test_contraction_and_cancellation(self):
        self.rounds(
            "float",
            "float x = I * 0.37f, p = x * x; a[I] = PICK(x * x - p, fma(x, x, -p) + 1e-9f * p);",
        )

    def test_division_cut_to_an_integer(self):
        self.rounds("int", "a[I] = (int)OFF((I + 1) * 10.0f / 10.0f, -2);")

    def test_native_and_half_functions(self):
        self.rounds("float", "a[I] = native_sin(I * 0.01f) + PICK(0, 0x1p-11f);")
        self.rounds("uchar", "a[I] = 200 * OFF(half_exp(I * -0.001f), 8192);")

    def test_fast_maths(self):
        self.rounds("float", "a[I] = cos(I * 0.01f) - PICK(0, 0x1p-11f);", "-cl-fast-relaxed-math")

    def test_a_sum_in_another_order(self):
        body = """float s = 0;
            for (int j = 0; j < 999; j++) s += sin(I + PICK(j, 998 - j) * 0.3f);
            a[I] = s;"""
        self.rounds("float", body)

    def test_chaos(self):
        body = """float x = 0.1f + I * 1e-4f;
            for (int n = 0; n < 200; n++) x = OFF(3.9f * x * (1 - x), 1);"""
        self.rounds("float", body + "a[I] = x;")
        self.rounds("int", body + "a[I] = x > 0.5f ? 1000 : -1;")

    def test_a_filter_of_eight_bits(self):
        body = """float x = I * 0.0037f;
            x = PICK(x, floor(x * 4096) / 4096);
            a[I] = read_imagef(image, sampler, (float2)(x, 0.1f)).x;"""
        parameters = "global float *a, read_only image2d_t image, sampler_t sampler"
        self.expect("by rounding", parameters, body, "buffer 256 image 16 sampler launch 256 64")

    def test_the_order_of_atomics(self):
        body = "a[atomic_inc(a) + 1] = PICK(I, 63 - I);"
        self.expect("the order of its atomic", "global int *a", body, "buffer 65 launch 64 8")

    def test_values_that_are_left_to_the_device(self):
        for value in "7 / a[0]", "(int)(a[1] * 1e20f)", "convert_int(a[1] * -1e20f)":
            body = f"a[2] = PICK({value}, 12345);"
            self.expect("a real that does not fit", "global int *a", body, "buffer 3 launch 1 1")

    def test_a_race(self):
        self.expect(
            "a data race", "global int *a", "a[0] = I + PICK(0, 99);", "buffer 1 launch 64 8"
        )

    def test_copies_of_what_was_never_set(self):
        body = "int tile[4]; tile[0] = 1; if (PICK(a[1] > 9, 1)) tile[1] = 7; a[0] = tile[a[1]];"
        self.expect("1 compared", "global int *a", body, "buffer 2 launch 1 1")

    def test_the_spare_lane_of_three(self):
        body = "((global float4 *)a)[I] = (float4)(1, 2, 3, PICK(0, 9));"
        self.expect("1 compared", "global float3 *a", body, "buffer 16 launch 4 4")

    def test_vectors_of_three_that_the_type_does_not_show(self):
        body = """typedef struct { float3 place, speed; } Body;
            global Body *body = (global Body *)a + I;
            body->place = (float3)(I, 2, 3);
            body->speed = (float3)(4, 5, PICK(6, {}));
            if (PICK(0, 1)) ((global int *)body)[3] = ((global int *)body)[7] = 99;"""
        case = "global void *a", body.replace("{}", "6"), "buffer 32 launch 4 4"
        self.expect("1 compared", *case)
        finding = self.mismatch(case[0], body.replace("{}", "7"), case[2])
        self.assertIn("the word at byte 24 ", finding["message"])

    def test_nans_that_the_type_does_not_show(self):
        body = """((global uint *)a)[0] = PICK(0xffc00000, 0x7fffffff);
            ((global ulong *)a)[1] = PICK(0x7ff8000000000000, 0xfff8000000000001);"""
        for element in "void", "uchar":
            self.expect("1 compared", f"global {element} *a", body, "buffer 4 launch 1 1")
        self.mismatch("global void *a", "*(global int *)a = PICK(-1, -2);", "buffer 1 launch 1 1")

    def test_the_devices_choice_of_groups(self):
        body = "a[I] = get_local_size(0) + PICK(0, 9999);"
        self.expect("the size of its work-groups", "global int *a", body, "buffer 64 launch 64 0")
