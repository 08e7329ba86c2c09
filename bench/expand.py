#!/usr/bin/env python3
"""Write the workloads of each family in bench/families into a folder, for compare.py.

A family is a workload with placeholders. The line `//? A,B 1,x 2,y` gives $A and $B two pairs of
values, and several such lines are combined in every way. $KERNEL is the workload's name, and
$A_BYTES the size of the type $A. A buffer may have any of OpenCL C's types, and the fill `any`.
"""

import argparse
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from string import Template

TYPE = re.compile(r"u?(char|short|int|long|float|double)(\d*)")
SCALAR_BYTES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}
BUFFER = re.compile(r"^//! (in|out|inout) (\w+) (\S+) (.*)$", re.MULTILINE)


def measure(name: str) -> tuple[str, int]:
    """A type's scalar, without its sign, and how many of them it has room for."""
    match = TYPE.fullmatch(name)
    assert match, f"{name} is no type"
    count = int(match[2] or 1)
    return match[1], count + (count == 3)


def spell_buffer(line: re.Match[str]) -> str:
    """The same buffer in the types and fills that clbench has."""
    role, name, length, fill = line.groups()
    scalar, count = measure(name)
    if scalar in ("float", "double"):
        name, fill = scalar, fill.replace("any", "uniform 0 1")
    elif fill in ("any", "zeros"):
        name, count, fill = "uchar", count * SCALAR_BYTES[scalar], fill.replace("any", "below 256")
    return f"//! {role} {name} ({length})*{count} {fill}"


def expand(family: Path) -> Iterator[tuple[str, str]]:
    """Each workload's name and text. A value that is no plain word is named by its position."""
    text = family.read_text()
    axes = [line.split() for line in re.findall(r"^//\? (.*)$", text, re.MULTILINE)]
    for choice in product(*(enumerate(axis[1:], 1) for axis in axes)):
        name = family.stem
        values: dict[str, str] = {}
        for (keys, *_), (position, value) in zip(axes, choice, strict=True):
            parts = value.split(",", keys.count(","))
            values |= dict(zip(keys.split(","), parts, strict=True))
            word = "_".join(filter(None, parts))
            name += f"_{word if word.replace('_', '').isalnum() else position}"
        for key, value in list(values.items()):
            if TYPE.fullmatch(value):
                scalar, count = measure(value)
                values[f"{key}_BYTES"] = str(SCALAR_BYTES[scalar] * count)
        yield name, BUFFER.sub(spell_buffer, Template(text).substitute(values, KERNEL=name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for family in Path(__file__).with_name("families").glob("*.cl"):
        for name, text in expand(family):
            (folder / f"{name}.cl").write_text(text)


if __name__ == "__main__":
    main()
