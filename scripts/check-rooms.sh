#!/bin/sh
# Lists the includes in src/ that run upward through the rooms, or that bring LLVM or the device's
# insides where they do not belong. The status is 1 if there are any.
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
for room in cli entry guard runtime cpu compiler builtins program report base; do
    forbid "$room" "$above"
    [ "$room" = compiler ] || forbid "$room" 'compiler|llvm|llvm-c'
    above="$above|$room"
done
forbid guard 'runtime|cpu'
exit $status
