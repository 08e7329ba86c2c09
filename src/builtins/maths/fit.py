#!/usr/bin/env python3
"""Prints terms.h: minimax polynomials for the maths library. Needs mpmath.

src/builtins/maths/fit.py | clang-format-22 > src/builtins/maths/terms.h
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp  # type: ignore[import-not-found]

Real = Any
Function = Callable[[Real], Real]
GRID_POINTS = 800
EXCHANGES = 8


class Fit(NamedTuple):
    """P(x) is to approximate `target`, where an error of 1 in P is a relative error of `weight`."""

    name: str
    meaning: str
    target: Function
    weight: Function
    low: float
    high: float
    counts: dict[str, int]


def odd(name: str, f: Function, high: float, **counts: int) -> Fit:
    """A fit of the form f(x) = x + x^3 P(x^2)."""
    return Fit(
        name,
        f"{name.removeprefix('short_')}(x) = x + x^3 P(x^2)",
        lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / f(mp.sqrt(z)),
        0,
        high**2,
        counts,
    )


def power(name: str, base: Real, **counts: int) -> Fit:
    """A fit of the form base^x = 1 + x P(x), for results within a factor of sqrt(2) of 1."""
    edge = float(mp.log(2, base)) / 2 * 1.001
    return Fit(
        name,
        f"{name.removeprefix('short_')}(x) = 1 + x P(x)",
        lambda x: (base**x - 1) / x,
        lambda x: x / base**x,
        -edge,
        edge,
        counts,
    )


def atanh_ratio(z: Real) -> Real:
    return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def scaled_erfc(q: Real) -> Real:
    x = 3 * (1 + q) / (1 - q)
    return mp.erfc(x) * mp.exp(x * x) * (x + 3)


def relative(name: str, meaning: str, f: Function, low: float, high: float, **counts: int) -> Fit:
    return Fit(name, meaning, f, lambda x: 1 / f(x), low, high, counts)


def fits() -> list[Fit]:
    z_high = 0.17158**2
    return [
        power("exp", mp.e, float=5, double=11),
        power("exp2", mp.mpf(2), float=5, double=11),
        power("exp10", mp.mpf(10), float=6, double=11),
        power("short_exp2", mp.mpf(2), double=6),
        Fit("expm1", "expm1(x) = x + x^2 P(x)", lambda x: (mp.expm1(x) - x) / x**2,
            lambda x: x**2 / mp.expm1(x), -0.347, 0.347, {"float": 5, "double": 11}),
        Fit("log1p", "log1p(x) = x + x^2 P(x)", lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x**2 / mp.log1p(x), -0.2929, 0.4143, {"float": 8}),
        Fit("atanh", "2 atanh(x) = 2x + x^3 P(x^2)", lambda z: (atanh_ratio(z) - 2) / z,
            lambda z: z / 2, 0, z_high, {"double": 7}),
        Fit("long_atanh", "2 atanh(x/2) = x + x^3 / 12 + x^5 P(x^2)",
            lambda z: (atanh_ratio(z / 4) / 2 - 1 - z / 12) / z**2, lambda z: z**2, 0, 4 * z_high,
            {"double": 7}),
        relative("short_log2", "2 atanh(x) / log(2) = x P(x^2)",
                 lambda z: atanh_ratio(z) / mp.log(2), 0, z_high, double=4),
        odd("sin", mp.sin, 0.795, float=3, double=6),
        Fit("cos", "cos(x) = 1 + x^2 P(x^2)", lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
            lambda z: z / mp.cos(mp.sqrt(z)), 0, 0.795**2, {"float": 4, "double": 7}),
        Fit("sinpi", "sin(pi x) = x (2 + (1/4 - x^2) P(x^2))",
            lambda z: (mp.sinpi(mp.sqrt(z)) / mp.sqrt(z) - 2) / (0.25 - z),
            lambda z: (0.25 - z) * mp.sqrt(z) / mp.sinpi(mp.sqrt(z)), 0, 0.25,
            {"float": 4, "double": 8}),
        odd("asin", mp.asin, 0.5, float=5, double=12),
        odd("atan", mp.atan, 1, float=8, double=19),
        odd("short_atan", mp.atan, 0.4143, double=11),
        odd("sinh", mp.sinh, 1, float=3, double=7),
        Fit("erf", "erf(x) = x + x P(x^2)", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
            lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)), 0, 1, {"float": 7, "double": 12}),
        Fit("log2_erfc", "log2(erfc(x)) = P(x), closely enough for erf",
            lambda x: mp.log(mp.erfc(x), 2), lambda x: mp.log(2) * mp.erfc(x) / mp.erf(x), 1, 4,
            {"float": 6}),
        relative("erfc", "erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3)", scaled_erfc,
                 -0.72, 0.81, float=9, double=22),
        relative("lgamma", "lgamma(2 + x) = x P(x)", lambda x: mp.loggamma(2 + x) / x,
                 -0.5, 0.5, double=18),
    ]  # fmt: skip


def peaks(errors: list[Real], count: int) -> list[int]:
    """The indices of `count` errors that alternate in sign, each the largest of its run."""
    found = [0]
    for i, error in enumerate(errors):
        if (error < 0) != (errors[found[-1]] < 0):
            found.append(i)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = i
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def remez(fit: Fit, count: int) -> tuple[list[Real], Real]:
    """The terms, highest first, and their largest relative error."""
    middle, radius = mp.mpf(fit.high + fit.low) / 2, mp.mpf(fit.high - fit.low) / 2
    grid = [middle - radius * mp.cospi((i + 0.5) / GRID_POINTS) for i in range(GRID_POINTS)]
    targets = [fit.target(x) for x in grid]
    weights = [abs(fit.weight(x)) for x in grid]
    nodes = [int((i + 0.6) * GRID_POINTS / (count + 1)) for i in range(count + 1)]
    for _ in range(EXCHANGES):
        rows = [
            [grid[node] ** k for k in reversed(range(count))] + [(-1) ** i / weights[node]]
            for i, node in enumerate(nodes)
        ]
        terms = list(mp.lu_solve(rows, [targets[node] for node in nodes]))[:count]
        errors = [
            (mp.polyval(terms, x) - y) * w for x, y, w in zip(grid, targets, weights, strict=True)
        ]
        nodes = peaks(errors, count + 1)
    return terms, max(abs(error) for error in errors)


def literal(value: Real, type_name: str) -> str:
    if type_name == "double":
        return float(value).hex()
    single: float = struct.unpack("f", struct.pack("f", float(value)))[0]
    return single.hex().replace("0000000p", "p") + "f"


def main() -> None:
    mp.mp.dps = 60
    print(
        "/* Generated by fit.py. Terms run from the highest power down. An error is relative, and"
    )
    print(" * is that of the polynomial before anything is rounded. */")
    print("#ifndef BELAY_BUILTINS_MATHS_TERMS_H\n#define BELAY_BUILTINS_MATHS_TERMS_H")
    for fit in fits():
        print(f"\n/* {fit.meaning}; P's argument is in [{fit.low:.3g}, {fit.high:.3g}]. */")
        for type_name, count in fit.counts.items():
            terms, error = remez(fit, count)
            print(f"/* Error {float(error):.1e} */")
            listed = ", ".join(literal(term, type_name) for term in terms)
            print(f"static constant {type_name} {fit.name}_{type_name}[] = {{{listed}}};")
    print("\n#endif")


if __name__ == "__main__":
    main()
