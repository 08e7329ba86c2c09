#!/bin/sh
# Compares Belay with its peers, and with itself when unchecked. Use a quiet machine.
# Usage: run.sh BUILD. Leaves its tables in BUILD/bench-*.txt, and the chart BUILD/bench.svg.
set -eu
bench=$(dirname "$0")
build=$1
peers=$("$bench/peers.sh")
set -- --subject "belay=$build/icd" --peer "pocl7=$peers/pocl7" --peer "intel=$peers/intel"

echo 'Real programs.'
"$bench/apps.py" --rounds 2 "$@" | tee "$build/bench-apps.txt"
"$bench/chart.py" <"$build/bench-apps.txt" >"$build/bench.svg"

printf '\nCommon kinds of kernel.\n'
"$bench/compare.py" --dir "$bench/kernels" --latency "$@" --peer "pocl3=$peers/pocl3" |
    tee "$build/bench-kernels.txt"

printf '\nKinds that are hard to vectorise.\n'
"$bench/compare.py" --dir "$bench/hard" "$@" --peer "pocl3=$peers/pocl3" |
    tee "$build/bench-hard.txt"

printf '\nThe cost of the default checks: a ratio of 0.9 is 11%%.\n'
"$bench/compare.py" --dir "$bench/kernels" --subject "belay=$build/icd" \
    --peer "unchecked=$build/icd,BELAY_CHECKS=none" | tee "$build/bench-checks.txt"
