"""Reads api.table, whose opening comment describes the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

TABLE = Path(__file__).with_name("api.table")
NOTICE = "/* Generated from api.table. */\n"
# Each handle type, with the guard's name for it and the struct that records it.
HANDLES = {
    "cl_platform_id": ("OBJECT_PLATFORM", "record"),
    "cl_device_id": ("OBJECT_DEVICE", "record"),
    "cl_context": ("OBJECT_CONTEXT", "record"),
    "cl_command_queue": ("OBJECT_QUEUE", "guarded_queue"),
    "cl_mem": ("OBJECT_MEM", "guarded_mem"),
    "cl_sampler": ("OBJECT_SAMPLER", "record"),
    "cl_program": ("OBJECT_PROGRAM", "guarded_program"),
    "cl_kernel": ("OBJECT_KERNEL", "guarded_kernel"),
    "cl_event": ("OBJECT_EVENT", "guarded_event"),
}
ROLES = {"or-null", "in", "out", "answer", "pairs", "rule", "opaque"}
STAGES = ("before", "instead", "via", "after")
DECLARATION = r"(?P<type>.*?[ *])(?P<name>\w+)"


@dataclass
class Parameter:
    type: str
    name: str
    role: str  # one of ROLES, or "value", "handle" or "string"
    count: str = "1"
    is_required: bool = False

    @property
    def item(self) -> str:
        """The type that a pointer points to."""
        item = self.type.removesuffix("*").strip()
        return item if item.endswith("*") else item.removeprefix("const ")


@dataclass
class Call:
    version: str
    result: str
    name: str
    parameters: list[Parameter]
    rules: dict[str, list[str]] = field(default_factory=lambda: {stage: [] for stage in STAGES})
    means: "Call | None" = None
    absent: str = ""
    is_verbatim: bool = False

    @property
    def has_slot(self) -> bool:
        return self.version not in ("ext", "own")

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.parameters]

    @property
    def declarations(self) -> list[str]:
        return [f"{each.type} {each.name}" for each in self.parameters]

    def find(self, *prefixes: str) -> Parameter | None:
        return next((each for each in self.parameters if each.name.startswith(prefixes)), None)


def match(pattern: str, text: str) -> re.Match[str]:
    found = re.fullmatch(pattern, text)
    if not found:
        raise ValueError(f"{TABLE}: cannot read '{text}'")
    return found


def read_parameter(text: str) -> Parameter:
    found = match(DECLARATION + r"(?: \[(?P<role>[a-z-]+)(?P<bang>!?) ?(?P<count>.*)\])?", text)
    kind, role = found["type"].strip(), found["role"]
    if role and role not in ROLES:
        raise ValueError(f"{TABLE}: unknown role in '{text}'")
    if not role and kind.endswith("void *"):
        raise ValueError(f"{TABLE}: '{text}' needs a role")
    if not role and kind.endswith("*"):
        role = "string" if kind == "const char *" else "in" if kind.startswith("const") else "out"
    role = role or ("handle" if kind in HANDLES else "value")
    return Parameter(kind, found["name"], role, found["count"] or "1", bool(found["bang"]))


def read_parameters(text: str, groups: dict[str, list[Parameter]]) -> list[Parameter]:
    words = [word.strip() for word in text.split(",") if word.strip()]
    return [each for word in words for each in groups.get(word) or [read_parameter(word)]]


def read_calls() -> list[Call]:
    groups: dict[str, list[Parameter]] = {}
    calls: list[Call] = []
    meanings: list[tuple[Call, str]] = []
    for line in re.sub(r"\n {8}", " ", TABLE.read_text()).splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        if group := re.fullmatch(r"([A-Z_]+) = (.*)", line):
            groups[group[1]] = read_parameters(group[2], groups)
        elif model := re.fullmatch(r" +like (\w+)", line):
            earlier = {call.name: call for call in calls}[model[1]]
            calls[-1].rules, calls[-1].absent = earlier.rules, earlier.absent
        elif model := re.fullmatch(r" +means (\w+)", line):
            meanings.append((calls[-1], model[1]))
        elif absent := re.fullmatch(r' +absent (CL_\w+ ".*")', line):
            calls[-1].absent = absent[1]
        elif line.strip() == "verbatim":
            calls[-1].is_verbatim = True
        elif rule := re.fullmatch(rf" +({'|'.join(STAGES)}) (.*)", line):
            calls[-1].rules[rule[1]].append(rule[2])
        else:
            head = match(r"(?P<version>\S+) " + DECLARATION + r"\((?P<list>.*)\)", line)
            parameters = read_parameters(head["list"], groups)
            calls.append(Call(head["version"], head["type"].strip(), head["name"], parameters))
    for call, name in meanings:
        call.means = {each.name: each for each in calls}[name]
    return calls
