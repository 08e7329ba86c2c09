#!/bin/sh
# index.sh LLVM_BINDIR OUTPUT PART...: writes a line "SYMBOL FILE" for each definition, in byte order.
set -eu
llvm=$1 output=$2
shift 2

"$llvm/llvm-nm" --defined-only --extern-only --print-file-name "$@" >"$output.new"
sed -E 's|^.*/([^/]*): .* ([^ ]*)$|\2 \1|' "$output.new" | LC_ALL=C sort >"$output"
rm "$output.new"
