#!/usr/bin/env python3
"""Time a cold build and first launch of generated kernels, each ten times the size of the last.

Usage: compile_time.py ICD_FOLDER [KIND...]. Use a quiet machine. Each time is the best of a few
fresh processes with an empty cache. Exits 1 if a kernel fails, or if a step costs over 13 times as
much. `--show N KIND` prints a source instead.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from compare import build_harness, print_row

MAX_GROWTH = 13
LIMIT_S = 120
ENOUGH_S = 3  # no further runs of a kernel once this much time has gone into it

HEADER = """//! global 64
//! local 64
//! inout int 1048576 below 100
//! scalar int 4
"""
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def repeat(line: str, count: int) -> str:
    """Lines in which @ counts from 1, ` from 0, and $ is another number that differs."""
    return "".join(
        line.replace("@", str(i + 1)).replace("`", str(i)).replace("$", str(7 * i + 1)) + "\n"
        for i in range(count)
    )


def kernel(body: str, name: str = "k") -> str:
    return f"""kernel void {name}(global int *o, int n) {{
local int t[64];
int g = get_global_id(0), l = get_local_id(0), x = o[g], y = g;
float f = x;
float4 v = (float4)(x, y, n, 1);
{body}
o[g] = x + y + (int)(f + v.x + v.y + v.z + v.w);
}}
"""


def lines(line: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda count: kernel(before + repeat(line, count) + after)


def hash_rounds(count: int) -> str:
    rounds = "".join(
        f"w[{i % 16}] += rotate(w[{(i + 1) % 16}], 25u) ^ w[{(i + 9) % 16}];"
        f"s[{i % 4}] += w[{i % 16}] + {i}u + rotate(s[{(i + 3) % 4}], 7u)"
        f" + bitselect(s[{(i + 1) % 4}], s[{(i + 2) % 4}], s[{(i + 3) % 4}]);\n"
        for i in range(count)
    )
    start = "uint w[16], s[4] = {1, 2, 3, 4}; for (int i = 0; i < 16; i++) w[i] = o[g + 64 * i];\n"
    return kernel(start + rounds + "x = s[0] ^ s[1] ^ s[2] ^ s[3];")


def contexts(count: int) -> str:
    """As in a library of hash functions: a struct that each call changes in one of many ways."""
    cases = "".join(
        f"case {i}: c->w[{i}] |= word; c->w[{(i + 1) % 8}] = word >> 8; break;\n" for i in range(8)
    )
    return f"""typedef struct {{ uint w[8]; int length; }} context;
void update(context *c, uint word) {{
switch (c->length & 7) {{ {cases} }}
c->length += word & 3;
}}
""" + kernel(
        "context c = {{0}, n};\n"
        + repeat("update(&c, x + $); x ^= c.w[@ % 8];", max(count // 10, 1))
    )


KINDS: dict[str, Callable[[int], str]] = {
    "arithmetic": lines("x = x * @ + (y >> 3); y ^= x + $;"),
    "expression": lambda count: kernel("y = 0" + repeat("+ (x ^ @)", 10 * count) + ";"),
    "hash_rounds": hash_rounds,
    "maths": lines("f = sin(f) + exp(f * 0.$f) * pow(f, 1.@f);"),
    "vectors": lines("v = v.yzwx * 0.@f + (float4)(f, $, v.xy); f += dot(v, v);"),
    "accesses": lines("x += o[g + @]; o[g + $] = x;"),
    "gathers": lines("x += o[(x + @) & 1023] ^ $;"),
    "branches": lines("if (x & @) { x = x * 3 + y; y ^= $; o[g] = x; } else { y += x >> 2; }"),
    "returns": lines("if (x == @) return; x = x * 5 + $;"),
    "thresholds": lines("if (x > $) o[g + @] = y += x * @;"),
    "else_ifs": lines("if (x * x == $) y += o[g + @]; else", after="y++;"),
    "nested_ifs": lines("if (o[g + @] > x)", after="y++;"),
    "switch": lines("case $: y += o[g + @] * @; break;", "switch (x) {", "}"),
    "variables": lambda count: kernel(
        repeat("int v@ = 0; if (x > @) v@ = o[g + @]; x = x * 5 + 1;", count)
        + repeat("y = y * 3 + v@;", count)
    ),
    "loops": lines("for (int i = 0; i < (x & 7) + @; i++) y = y * 3 + $; x += y;"),
    "row_loops": lines("for (int i = 0; i < n; i++) y += o[g * n + i + @]; x ^= y + $;"),
    "long_loop": lines("x += o[g + i + @] * y; y ^= x + $;", "for (int i = 0; i < n; i++) {", "}"),
    "barriers": lines(f"t[l] = x + @; {BARRIER} x += t[(l + $) & 63] ^ y; {BARRIER}"),
    "tiles": lines(
        f"for (int i = 0; i < n; i++) {{ t[l] = o[g + i + @]; {BARRIER}"
        f" for (int j = 0; j < 64; j++) y += t[j] * x; {BARRIER} }} x ^= y;"
    ),
    "arrays": lines("int a@[4]; for (int i = 0; i < 4; i++) a@[i] = x * i + $; x += a@[y & 3];"),
    "contexts": contexts,
    "functions": lambda count: (
        repeat("int f@(int a, int *b) { *b ^= a + $; return a > @ ? a * 3 : *b; }", count)
        + kernel(repeat("x = f@(x, &y);", count))
    ),
    "call_chain": lambda count: (
        "int f0(int a) { return a; }\n"
        + repeat("int f@(int a) { return f`(a * $ + (a >> 3)) ^ a; }", count)
        + kernel(f"x = f{count}(x);")
    ),
    "kernels": lambda count: repeat(kernel("x = x * @ + $;", "k@"), count) + kernel(""),
    "table": lambda count: (
        "constant int table[] = {"
        + repeat("$,", 100 * count)
        + "};\n"
        + kernel(f"x = table[(uint)x % {100 * count}];")
    ),
}


def time_cold(harness: Path, icd: Path, source: str) -> float | None:
    """In seconds; None if it fails or takes too long."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < ENOUGH_S:
        with tempfile.TemporaryDirectory() as directory:
            file = Path(directory, "k.cl")
            file.write_text(HEADER + source)
            variables = {"OCL_ICD_VENDORS": str(icd), "XDG_CACHE_HOME": directory}
            try:
                done = subprocess.run(
                    [harness, "--latency", file],
                    env=os.environ | variables,
                    stdout=subprocess.PIPE,
                    timeout=LIMIT_S,
                    check=True,
                )
            except subprocess.SubprocessError:
                return None
            times.append(json.loads(done.stdout)["cold_ms"] / 1000)
    return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("icd", type=Path, nargs="?", help="such as build/icd")
    choice.add_argument("--show", nargs=2, metavar=("N", "KIND"))
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--sizes", type=int, nargs="+", default=[20, 200, 2000])
    args = parser.parse_args()
    kinds = args.show[1:] if args.show else args.kinds or list(KINDS)
    if unknown := set(kinds) - set(KINDS):
        parser.error(f"no such kind: {', '.join(sorted(unknown))}")
    if args.show:
        print(HEADER + KINDS[kinds[0]](int(args.show[0])), end="")
        return 0

    has_passed = True
    print_row("seconds for", [*map(str, args.sizes), "worst step"])
    with tempfile.TemporaryDirectory() as directory:
        harness = build_harness(Path(directory))
        for kind in kinds:
            times = [time_cold(harness, args.icd, KINDS[kind](size)) for size in args.sizes]
            worst = max((b / a for a, b in pairwise(times) if a and b), default=0.0)
            has_passed &= all(times) and worst <= MAX_GROWTH
            print_row(kind, [*(time or "FAILED" for time in times), worst])
    print("PASS" if has_passed else "FAIL")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
