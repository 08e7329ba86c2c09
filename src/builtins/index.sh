#!/bin/sh
# index.sh LLVM_BINDIR OUTPUT PART...: writes a line "SYMBOL FILE" for each definition, in byte order.
set -eu
llvm=$1 output=$2
shift 2

# A routine may touch no memory, and a table would count among the program's own constants.
if "$llvm/llvm-nm" --debug-syms --print-file-name "$@" | grep -v ' [TtUW] ' >&2; then
    echo "these tables must be read at constant indices only, so that they fold away" >&2
    exit 1
fi

"$llvm/llvm-nm" --defined-only --extern-only --print-file-name "$@" >"$output.new"
sed -E 's|^.*/([^/]*): .* ([^ ]*)$|\2 \1|' "$output.new" | LC_ALL=C sort >"$output"
rm "$output.new"
