"""Writes the runtime's entry points from api.table. Usage: generate_entries.py FOLDER

The entry point of clSomeCall looks up its handles, and hands over to api_some_call(), which is
declared here and written by hand. That returns an error code, and has the call's parameters but:

- The first handle, and any later one that belongs to a context, arrives as its object, which is
  held meanwhile and is in the first one's context. The parameter's name says whether a memory
  object must be a buffer or an image. Platforms, later devices and lists arrive as they are.
- The wait list, the event and whether the call blocks are one struct sync, which comes last.
- The size, the place and the returned size of a query's answer are one struct reply, likewise.
- What the call returns goes through a last pointer, in place of errcode_ret. An object that is left
  there is published on success, and dropped on failure.

clEnqueueReadX and clEnqueueWriteX share api_enqueue_exchange_x(), which is first told if it reads.
"""

import re
import sys
from pathlib import Path

from api_table import NOTICE, Call, Parameter, read_calls

STRUCTS = {
    "cl_device_id": "device",
    "cl_context": "context",
    "cl_command_queue": "queue",
    "cl_mem": "mem",
    "cl_sampler": "sampler",
    "cl_program": "program_object",
    "cl_kernel": "kernel",
    "cl_event": "event",
}
HEADERS = ["core/api", "memory/mem", "memory/sampler", "program/kernel", "queue/command"]


def function_name(call: Call) -> str:
    name = re.sub("Read|Write", "Exchange", call.name[2:])
    return "api" + re.sub(r"IDs|NDRange|[A-Z]+(?![a-z])|[A-Z]|\dD", r"_\g<0>", name).lower()


def looked_up(call: Call) -> list[Parameter]:
    first = [each for each in call.parameters[:1] if each.type in STRUCTS]
    later = [each for each in call.parameters[1:] if each.role == "handle"]
    return first + [each for each in later if each.type != "cl_device_id" and not call.absent]


def look_up(each: Parameter, first: Parameter) -> list[str]:
    struct, held = STRUCTS[each.type], f"held_{each.name}"
    context = f"held_{first.name}" + ("" if first.type == "cl_context" else "->context")
    if struct == "mem":
        wanted = next((word for word in ("buffer", "image") if each.name.endswith(word)), "any")
        owner = "NULL" if each is first else context
        return [f"mem_acquire_in({owner}, {each.name}, MEM_{wanted.upper()}, &{held})"]
    found = f"({held} = object_acquire(&{struct}_type, {each.name})) ? 0 : {struct}_type.invalid"
    same = f"context_check_same({context}, {held}->context, {struct}_type.noun)"
    return [found] if each is first else [found, same]


def made_type(call: Call) -> str | None:
    if call.result in STRUCTS:
        return f"struct {STRUCTS[call.result]} *"
    return call.result if call.result == "void *" else None


def arguments(call: Call) -> list[tuple[str, str]]:
    """The type and the value of each argument of the call's function."""
    held, blocking = looked_up(call), call.find("blocking")
    rest = [each for each in call.parameters if each is not blocking and each.name != "errcode_ret"]
    last = []
    three = ", ".join(each.name for each in rest[-3:])
    if "event_wait_list" in call.names:
        blocks = blocking.name if blocking else "false"
        rest, last = rest[:-3], [("struct sync", f"(struct sync){{{three}, {blocks}}}")]
    elif "param_value_size_ret" in call.names:
        rest, last = rest[:-3], [("struct reply", f"(struct reply){{{three}}}")]
    if made_type(call):
        last.append((f"{made_type(call)}*", "&made"))
    first = [("bool", str(int("Read" in call.name)))] if "exchange" in function_name(call) else []
    middle = [
        (f"struct {STRUCTS[each.type]} *", f"held_{each.name}")
        if each in held
        else (each.type, each.name)
        for each in rest
    ]
    return first + middle + last


def own_work(call: Call) -> str:
    """What the entry point does once the handles are found good."""
    if call.absent:
        return "refuse_absent({}, {})".format(*call.absent.split(" ", 1))
    if verb := re.match("cl(Retain|Release)", call.name):
        return f"object_{verb[1].lower()}(&held_{call.names[0]}->object)"
    if call.name.endswith("DestructorCallback"):
        callback = "(destructor_callback)pfn_notify"
        return f"object_add_destructor(&held_{call.names[0]}->object, {callback}, user_data)"
    return f"{function_name(call)}({', '.join(value for _, value in arguments(call))})"


def body(call: Call) -> list[str]:
    if call.is_verbatim:
        return [f"return {function_name(call)}({', '.join(call.names)});"]
    if call.means:
        values = (name if name in call.names else "0" for name in call.means.names)
        return [f"return runtime_{call.means.name}({', '.join(values)});"]
    held = looked_up(call)
    lines = [f"SCOPED struct {STRUCTS[each.type]} *held_{each.name} = NULL;" for each in held]
    lines += [f"{made_type(call)}made = NULL;"] if made_type(call) else []
    steps = [step for each in held for step in look_up(each, held[0])] + [own_work(call)]
    lines += ["cl_int err = CL_SUCCESS;", *(f"if (!err) err = {step};" for step in steps)]
    lines += ["if (errcode_ret) *errcode_ret = err;"] if "errcode_ret" in call.names else []
    if call.result in STRUCTS:
        return [*lines, "return object_return(made, err);"]
    return lines + {"cl_int": ["return err;"], "void *": ["return err ? NULL : made;"]}.get(
        call.result, []
    )


def head(call: Call) -> str:
    return f"{call.result} runtime_{call.name}({', '.join(call.declarations) or 'void'})"


def declaration(call: Call) -> str:
    if call.is_verbatim:
        return (
            f"{call.result} {function_name(call)}({', '.join(p.type for p in call.parameters)});\n"
        )
    if call.means or "Read" in call.name or not own_work(call).startswith("api_"):
        return ""
    types = ", ".join(kind for kind, _ in arguments(call))
    return f"cl_int {function_name(call)}({types or 'void'});\n"


def header(calls: list[Call]) -> str:
    slots = [f".{call.name} = runtime_{call.name}," for call in calls if call.has_slot]
    fetched = [
        f'{{"{call.name}", (void *)runtime_{call.name}}},'
        for call in calls
        if not call.has_slot or (call.name.endswith("KHR") and not call.absent)
    ]
    return (
        f'{NOTICE}#include <stdbool.h>\n#include "program/callbacks.h"\n'
        + "".join(f"struct {name};\n" for name in [*STRUCTS.values(), "sync", "reply"])
        + "".join(f"{head(call)};\n{declaration(call)}" for call in calls)
        + f"#define RUNTIME_SLOTS {' '.join(slots)}\n#define RUNTIME_FETCHED {' '.join(fetched)}\n"
    )


def entries(calls: list[Call]) -> str:
    return (
        NOTICE
        + "".join(f'#include "runtime/{name}.h"\n' for name in HEADERS)
        + "".join(
            f'#pragma GCC diagnostic ignored "-W{w}"\n' for w in ("unused-parameter", "shadow")
        )
        + "".join(
            f"\n{head(call)}\n{{\n    " + "\n    ".join(body(call)) + "\n}\n" for call in calls
        )
    )


def main() -> None:
    calls, folder = [call for call in read_calls() if call.version != "ext"], Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "api.h").write_text(header(calls))
    (folder / "entries.c").write_text(entries(calls))


if __name__ == "__main__":
    main()
