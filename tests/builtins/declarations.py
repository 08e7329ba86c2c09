"""declarations.py LLVM_BINDIR FEATURES_C LIBRARY_DIR

Calls every built-in that opencl-c.h declares for the device's features, compiled the way belay-cc
compiles programs, and checks that the library defines each symbol those calls refer to."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

llvm, features_file, library = map(Path, sys.argv[1:])
features = re.findall(r'"(cl_khr_\w+|__opencl_c_\w+)"', features_file.read_text())
# Pipes and device-side enqueue come with -cl-std=CL2.0, but the device has neither.
ABSENT = re.compile(r"clk_event_t|queue_t|ndrange_t|reserve_id_t|_mip_levels|msaa")
DECLARATION = re.compile(r"(\w+)\s*\(([^()]*)\)\s*;")


def clang(version, source, *options):
    command = [llvm / "clang", "-cc1", "-triple", "spir64", f"-cl-std={version}", "-w", "-x", "cl"]
    command += ["-cl-ext=-all," + ",".join(f"+{name}" for name in features)]
    command += [f"-D{name}=1" for name in features if name.startswith("cl_khr_")]
    command += ["-internal-isystem", llvm.parent / "lib/clang/22/include", *options]
    return subprocess.run(
        command, input=source, text=True, stdout=subprocess.PIPE, check=True
    ).stdout


def declarations(version):
    header = clang(version, "", "-finclude-default-header", "-E", "-P")
    header = re.sub(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", "", header)
    for line in header.splitlines():
        found = DECLARATION.search(line)
        if found and not ABSENT.search(line) and found[1] != "printf":
            yield found[1], tuple(p.strip() for p in found[2].split(",") if p not in ("", "void"))


def unnamed(parameter):
    """The parameter's type."""
    words = re.findall(r"\w+|\*", parameter)
    is_type = re.fullmatch(
        r"\*|(u?(char|short|int|long)|half|float|double)\d*|\w+_t|memory_\w+|cl_mem_\w+", words[-1]
    )
    return " ".join(words if is_type else words[:-1])


def caller(number, name, parameters):
    typed = ", ".join(f"{unnamed(p)} a{i}" for i, p in enumerate(parameters))
    arguments = ", ".join(f"a{i}" for i in range(len(parameters)))
    return f"void call{number}({typed}) {{ {name}({arguments}); }}\n"


def symbols_for(version, wanted):
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    source += "".join(caller(i, *declaration) for i, declaration in enumerate(wanted))
    with tempfile.NamedTemporaryFile(suffix=".bc") as out:
        flags = ["-finclude-default-header", "-fdeclare-opencl-builtins", "-disable-llvm-passes"]
        clang(version, source, *flags, "-emit-llvm-bc", "-o", out.name)
        return undefined_in([out.name])


def undefined_in(files):
    listing = subprocess.check_output([llvm / "llvm-nm", "--undefined-only", *files], text=True)
    return {line.split()[1] for line in listing.splitlines() if " U " in line}


def main():
    indexed = [line.split()[0] for line in (library / "index").read_text().splitlines()]
    assert len(indexed) == len(set(indexed)), "a symbol is defined twice"
    needed = {s for s in undefined_in(library.glob("*.bc")) if not s.startswith("__belay_")}
    seen = set()
    for version in ("CL1.2", "CL3.0", "CL2.0"):
        # Only the meaning of a pointer depends on the version.
        wanted = [d for d in declarations(version) if d not in seen or "*" in "".join(d[1])]
        seen.update(wanted)
        needed |= symbols_for(version, wanted)
    assert len(needed) > 12000, f"only {len(needed)} built-ins were found"
    missing = sorted(needed - set(indexed))
    print(f"{len(needed)} symbols are needed, and {len(missing)} missing", *missing, sep="\n")
    return bool(missing)


sys.exit(main())
