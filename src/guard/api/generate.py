"""Writes the code that api.table stands for. Usage: generate.py FOLDER"""

import re
import sys
from pathlib import Path

from api_table import HANDLES, NOTICE, Call, Parameter, read_calls


def wrapper_head(call: Call) -> str:
    parameters = ["struct call *call", f"api_{call.name} next", *call.declarations]
    return f"{call.result} guard_{call.name}({', '.join(parameters)})"


def with_records(call: Call, text: str) -> str:
    """Replaces each $name with the guard's record of that handle."""

    def record(found: re.Match[str]) -> str:
        if found[1] == "result":
            return f"((struct {HANDLES[call.result][1]} *)call->created)"
        index = call.names.index(found[1])
        return f"((struct {HANDLES[call.parameters[index].type][1]} *)call->objects[{index}])"

    return re.sub(r"\$(\w+)", record, text)


def item_layout(parameter: Parameter) -> tuple[str, str]:
    item = "char" if parameter.item == "void" else parameter.item
    return f"sizeof({item})", f"_Alignof({item})"


def checks_of(call: Call, index: int) -> list[str]:
    each = call.parameters[index]
    if each.role in ("handle", "or-null"):
        check = f"record_check_parameter(call, {index}, {HANDLES[each.type][0]})"
        return [check if each.role == "handle" else f"if ({each.name}) {check}"]
    if each.role in ("string", "pairs"):
        return [f'pointer_check_{each.role}(call, "{each.name}", {each.name})']
    if each.role not in ("in", "out") or each.name == "errcode_ret":
        return []
    size, alignment = item_layout(each)
    count = with_records(call, each.count)
    use = "POINTER_READ" if each.role == "in" else "POINTER_WRITE"
    check = f'pointer_check(call, "{each.name}", {each.name}, {count} * {size}, {alignment}, {use})'
    checks = [f"if ({each.name}) {check}"]
    if each.is_required:
        checks[0] += f'; else pointer_refuse_null(call, "{each.name}")'
    if each.role == "in" and each.item in HANDLES:
        kind = HANDLES[each.item][0]
        checks.append(f'record_check_list(call, "{each.name}", {kind}, {count}, {each.name})')
    return checks


def answer_steps(call: Call) -> tuple[list[str], list[str]]:
    """What comes before and after the driver, for a call that fills an array of stated capacity."""
    index = next((i for i, each in enumerate(call.parameters) if each.role == "answer"), None)
    if index is None:
        return [], []
    capacity, array, count = call.parameters[index - 1 : index + 2]
    size, alignment = item_layout(array)
    sizing = ", ".join([*call.names[: index - 1], "0", "NULL", "&answered"])
    before = [
        f"if ({array.name} && !pointer_is_writable(call, {array.name}, "
        f"{capacity.name} * {size}, {alignment})) {{ "
        f"if (next) WITHOUT_LOCK(call) next({sizing}); "
        f"{capacity.name} = ({capacity.type})pointer_check_answer(call, "
        f'"{array.name}", {array.name}, {capacity.name}, answered, {size}, {alignment}); }}',
        f"if ({array.name} && !{count.name}) {count.name} = &answered",
    ]
    written = "call->answer_count"
    after = [f"if ({array.name}) {written} = MIN({capacity.name}, *{count.name})"]
    if array.item in HANDLES:
        note = f"query_note_objects(call, {HANDLES[array.item][0]}, {array.name}, {written})"
    elif array.item == "void":
        note = f"query_note_info(call, param_name, {array.name}, {written})"
    else:
        return before, after
    return before, [*after, f"if ({array.name}) {note}"]


def steps_before(call: Call) -> list[str]:
    handles_first = sorted(
        range(len(call.parameters)), key=lambda i: call.parameters[i].type not in HANDLES
    )
    steps = [check for index in handles_first for check in checks_of(call, index)]
    steps += answer_steps(call)[0]
    if call.name.startswith("clEnqueue"):
        count, events = call.find("num_events"), call.find("event_")
        blocking = call.find("blocking")
        waits = f"{count.name}, {events.name}" if count and events else "0, NULL"
        event = "&event" if "event" in call.names else "NULL"
        is_blocking = blocking.name if blocking else "false"
        steps.append(f"command_open(call, {waits}, {event}, {is_blocking})")
    if call.name.startswith("clRelease"):
        steps.append("record_release(call, call->objects[0])")
    return steps + [with_records(call, rule) for rule in call.rules["before"]]


def steps_after(call: Call) -> list[str]:
    steps = answer_steps(call)[1] + [with_records(call, rule) for rule in call.rules["after"]]
    return ["record_retain(call->objects[0])"] if call.name.startswith("clRetain") else steps


def wrapper(call: Call) -> str:
    has_result = call.result not in ("cl_int", "void")
    lines = [f"call->values[{i}] = (uintptr_t){name};" for i, name in enumerate(call.names)]
    if has_result:
        lines.append(f"{call.result} result = NULL;")
    lines += [
        f"{call.parameters[i + 1].item} answered = 0;"
        for i, each in enumerate(call.parameters)
        if each.role == "answer"
    ]
    if "errcode_ret" in call.names:
        lines.append("call_take_errcode(call, &errcode_ret);")
    lines += [f"if (call_is_on_track(call)) {{ {step}; }}" for step in steps_before(call)]
    conditions = [
        f"(!call_is_on_track(call) || {with_records(call, rule)})" for rule in call.rules["instead"]
    ]
    target = {"cl_int": "call->status = ", "void": ""}.get(
        call.result, "call->result = (uintptr_t)"
    )
    lines.append(f"if ({' && '.join([*conditions, 'call_descend(call, next)'])}) {{")
    lines += [f"    if (!{with_records(call, rule)})" for rule in call.rules["via"]]
    lines += [f"    {target}next({', '.join(call.names)});", "    call_ascend(call);"]
    if has_result:
        lines.append(f"    result = ({call.result})call->result;")
    if call.result in HANDLES:
        lines.append(f"    call->created = record_create(call, {HANDLES[call.result][0]}, result);")
    condition = "call_has_succeeded(call)" + (" && call->created" if call.result in HANDLES else "")
    lines += [f"    if ({condition}) {{ {step}; }}" for step in steps_after(call)]
    if "param_value_size_ret" in call.names:
        sizing = ", ".join([*call.names[:-3], "0", "NULL", "&answered"])
        lines.append(
            "    if (call->status == CL_INVALID_VALUE && param_value && call_is_explained()) { "
            f"WITHOUT_LOCK(call) if (!next({sizing}) && answered > param_value_size) "
            "call->answer_bytes = answered; }"
        )
    lines.append("}")
    if has_result:
        lines.append("call->result = (uintptr_t)result;")
    lines.append("call_end(call);")
    if call.result != "void":
        lines.append("return call->status;" if call.result == "cl_int" else "return result;")
    return wrapper_head(call) + "\n{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def parameter_row(call: Call, each: Parameter) -> str:
    role = each.role.upper().replace("-", "_")
    row = f'.type = "{each.type}", .name = "{each.name}", .role = ROLE_{role}'
    row += f", .id = PARAM_{each.name}"
    if each.type.endswith("*"):
        row += f', .item_type = "{each.item}", .item_bytes = {item_layout(each)[0]}'
        count = re.sub(r"DIMENSIONS\((\w+)\)", r"\1", each.count)
        if count in call.names:
            row += f", .counted_by = PARAM_{count}"
        elif "$" not in count:
            row += f", .count = {count}"
    return f"{{{row}}}, "


def description(call: Call) -> str:
    rows = "".join(parameter_row(call, each) for each in call.parameters)
    slot = f"offsetof(cl_icd_dispatch, {call.name})" if call.has_slot else "API_NO_SLOT"
    verb = re.match("cl(Create|Release|Get|Enqueue)", call.name)
    positions = "".join(f", [PARAM_{name}] = {i + 1}" for i, name in enumerate(call.names))
    return (
        f'    {{"{call.name}", "{call.result}", VERB_{verb[1].upper() if verb else "OTHER"}, '
        f"{slot}, {len(call.parameters)}, (const struct api_parameter[]){{{rows}{{0}}}}, "
        f"{{0{positions}}}}},\n"
    )


def x_macro(name: str, calls: list[Call]) -> str:
    rows = [
        f"X({call.name}, {call.result}, {'' if call.result == 'void' else 'return'}, "
        f"({', '.join(call.declarations) or 'void'}), ({', '.join(call.names)}))"
        for call in calls
    ]
    return f"#define {name}(X) \\\n    " + " \\\n    ".join(rows) + "\n"


def all_names(calls: list[Call]) -> list[str]:
    return sorted({name for call in calls for name in call.names})


def header(calls: list[Call]) -> str:
    return "".join(
        [
            NOTICE,
            "enum api_id {\n",
            *(f"    API_{call.name},\n" for call in calls),
            "    API_COUNT\n};\nenum api_parameter_id {\n    PARAM_NONE,\n",
            *(f"    PARAM_{name},\n" for name in all_names(calls)),
            "    PARAM_COUNT\n};\n",
            f"enum {{ API_MAX_PARAMETERS = {max(len(call.parameters) for call in calls)} }};\n",
            *(
                f"typedef {call.result} (*api_{call.name})"
                f"({', '.join(call.declarations) or 'void'});\n{wrapper_head(call)};\n"
                for call in calls
            ),
            x_macro("API_DISPATCHED_CALLS", [call for call in calls if call.has_slot]),
            x_macro("API_EXTENSION_CALLS", [call for call in calls if not call.has_slot]),
        ]
    )


def descriptions(calls: list[Call]) -> str:
    return (
        f'{NOTICE}#include "guard/api.h"\n\nconst struct api_call api_calls[API_COUNT] = {{\n'
        + "".join(map(description, calls))
        + "};\nconst char *const api_parameter_names[PARAM_COUNT] = {\n"
        + "".join(f'    [PARAM_{name}] = "{name}",\n' for name in all_names(calls))
        + "};\n"
    )


def wrappers(calls: list[Call]) -> str:
    return f'{NOTICE}#include "guard/api/rules.h"\n\n' + "\n".join(map(wrapper, calls))


def symbol_versions(calls: list[Call]) -> str:
    return NOTICE + "".join(
        f"OPENCL_{version} {{ global: "
        + "".join(f"{call.name}; " for call in calls if call.version == version)
        + "};\n"
        for version in sorted({call.version for call in calls if call.has_slot})
    )


def main() -> None:
    calls, folder = read_calls(), Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "api_calls.h").write_text(header(calls))
    (folder / "api_calls.c").write_text(descriptions(calls))
    (folder / "wrappers.c").write_text(wrappers(calls))
    (folder / "loader.map").write_text(symbol_versions(calls))


if __name__ == "__main__":
    main()
