#!/bin/sh
# Lists the includes in src/ that run upward through the rooms, or that bring LLVM or the device's
# insides where they do not belong, and structs that are defined twice in the driver.
# The status is 1 if there are any.
set -eu
cd "$(dirname "$0")/../src"
status=0

forbid() {
    if grep -rnE "^\s*#\s*include\s*[\"<]($2)/" "$1"; then
        status=1
    fi
}

# From the top down: each room is forbidden to those after it.
above='\.\.'
for room in cli replay entry guard runtime cpu compiler builtins launch program report base; do
    forbid "$room" "$above"
    [ "$room" = compiler ] || forbid "$room" 'compiler|llvm|llvm-c'
    above="$above|$room"
done
forbid guard 'runtime|cpu'

# order ROOM FOLDER...: the same inside a room.
order() {
    room=$1 above=
    shift
    for folder; do
        [ -z "$above" ] || forbid "$room/$folder" "$room/(${above#|})"
        above="$above|$folder"
    done
    for folder in "$room"/*/; do
        case "$above|" in
        *"|$(basename "$folder")|"*) ;;
        *) echo "$folder has no place in the order" && status=1 ;;
        esac
    done
}

order runtime program memory queue device core
order compiler front prepare checks misuse shadow suspect opt workgroup vectorise native portable debug link edit \
    analysis target ir
if grep -rnE '#\s*include\s*"compiler/[a-z_]+\.h"' compiler/*/; then
    status=1
fi

# The files at the top of guard/ lie below all of its folders.
order guard api trace types mirror vendor custody order host objects
if grep -nE '#\s*include\s*"guard/[a-z_]+/' guard/*.[ch]; then
    status=1
fi

# These rooms are linked into one library, where a debugger could show either of two definitions.
if grep -rhoE '^(static |extern )?(const )?struct \w+ \{' entry/*.[ch] guard runtime cpu launch program report base |
    awk '{print $(NF - 1)}' | sort | uniq -d | sed 's/.*/struct & has two definitions/' | grep .; then
    status=1
fi
exit $status
