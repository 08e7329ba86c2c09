#!/bin/sh
# Builds each NAME_fuzz.c with libFuzzer and runs it. Usage: run.sh BUILD SECONDS
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cmake -S "$here/../.." -B "$1" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang-22 \
    -DBELAY_SANITIZE=fuzzer-no-link,address,undefined
cmake --build "$1" --target fuzzers
cd "$1/tests/fuzz"
for source in "$here"/*_fuzz.c; do
    name=$(basename "$source" .c)
    mkdir -p "corpus/$name"
    [ "$name" != findings_fuzz ] || cp "$here"/../tools/fixtures/*.jsonl "corpus/$name"
    [ "$name" != suppressions_fuzz ] || echo "leak function:main # why" >"corpus/$name/rule"
    [ "$name" != description_fuzz ] || cp "$here"/../imitate/fixtures/*.device "corpus/$name"
    if [ "$name" = launch_fuzz ]; then
        cp "$here"/../replay/fixtures/format-1.launch "corpus/$name/file"
        python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.decompress(sys.stdin.buffer.read()[40:]))' \
            <"corpus/$name/file" >"corpus/$name/record"
    fi
    if ! "./$name" -seed=1 -max_total_time="$2" -timeout=10 "corpus/$name" >"$name.log" 2>&1; then
        tail -n 60 "$name.log"
        exit 1
    fi
    echo "$name: $(tail -n 1 "$name.log")"
done
