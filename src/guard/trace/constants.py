"""Writes the names of OpenCL's constants, by type, as C. Usage: constants.py CL_HEADER OUTPUT

The header puts a comment with the type's name above each group of definitions."""

import re
import sys
from pathlib import Path

HEADING = re.compile(r"/\* (cl_\w+|command execution status)(?: and (cl_\w+))?( - bitfield)? \*/")


def read_groups(header: str) -> list[tuple[str, bool, list[str]]]:
    groups: list[tuple[str, bool, list[str]]] = []
    names: list[str] = []
    for line in header.splitlines():
        if heading := HEADING.match(line):
            names = []
            groups += [(kind, bool(heading[3]), names) for kind in heading.group(1, 2) if kind]
        elif definition := re.match(r"#define (CL_\w+)\s", line):
            names.append(definition[1])
    return groups


def row(kind: str, is_bitfield: bool, names: list[str]) -> str:
    constants = "".join(
        f'#ifdef {name}\n        {{(uint64_t){name}, "{name}"}},\n#endif\n' for name in names
    )
    return (
        f'    {{"{kind}", {str(is_bitfield).lower()}, (const struct constant[]){{\n'
        f"{constants}        {{0}}}}}},\n"
    )


def main() -> None:
    rows = "".join(row(*group) for group in read_groups(Path(sys.argv[1]).read_text()))
    Path(sys.argv[2]).write_text(
        "/* Generated from CL/cl.h by constants.py. */\n"
        '#include <CL/cl.h>\n\n#include "guard/trace/constants.h"\n\n'
        f"const struct constant_group constant_groups[] = {{\n{rows}    {{0}}}};\n"
    )


if __name__ == "__main__":
    main()
