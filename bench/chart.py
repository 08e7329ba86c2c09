#!/usr/bin/env python3
"""Turn the output of apps.py, on standard input, into a bar chart in SVG."""

import math
import sys
from html import escape

WIDTH, LEFT, TOP, ROW = 720, 130, 58, 18
LOWEST, HIGHEST = -1, 4  # powers of two


def read_ratios(lines: list[str]) -> dict[str, float]:
    """Each workload's steady ratio. Its name is on the first of its rows."""
    if not lines or not lines[-1].startswith("PASS"):
        sys.exit("chart.py: the input is not that of a comparison that passed")
    names = [line.split()[0] for line in lines if " cold s " in line]
    ratios = [float(line.split()[-1]) for line in lines if " steady ms " in line]
    return dict(zip(names, ratios, strict=True))


def x_of(ratio: float) -> float:
    power = min(max(math.log2(ratio), LOWEST), HIGHEST)
    return LEFT + (power - LOWEST) / (HIGHEST - LOWEST) * (WIDTH - LEFT - 50)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def main() -> None:
    ratios = read_ratios(sys.stdin.read().splitlines())
    bottom = TOP + ROW * len(ratios)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 10}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12">'
    )
    print('<rect width="100%" height="100%" fill="white"/>')
    title = "Speed of Belay, checks on, over the faster of PoCL 7.1 and Intel's runtime"
    print(text(WIDTH / 2, 20, title, "middle"))
    for power in range(LOWEST, HIGHEST + 1):
        x, colour = x_of(2.0**power), "#ddd" if power else "black"
        print(f'<path d="M{x:.0f} {TOP - 8}V{bottom}" stroke="{colour}"/>')
        print(text(x, TOP - 14, f"{2.0**power:g}x", "middle"))
    for row, name in enumerate(sorted(ratios, key=lambda name: -ratios[name])):
        y, ratio = TOP + row * ROW, ratios[name]
        low, high = sorted([x_of(1), x_of(ratio)])
        colour = "#2a7ab0" if ratio >= 1 else "#c8553d"
        print(f'<path d="M{low:.0f} {y}H{high:.0f}v{ROW - 5}H{low:.0f}z" fill="{colour}"/>')
        print(text(LEFT - 8, y + 11, name, "end"))
        print(text(high + 5, y + 11, f"{ratio:.1f}"))
    print("</svg>")


if __name__ == "__main__":
    main()
