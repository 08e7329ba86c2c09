#!/bin/sh
# Compares Belay with its peers, and with itself when unchecked. Use a quiet machine.
# Usage: run.sh BUILD. Leaves BUILD/bench.txt and the chart BUILD/bench.svg.
set -eu
bench=$(dirname "$0")
build=$1
peers=$("$bench/peers.sh")

"$bench/compare.py" --dir "$bench/kernels" --latency --subject "belay=$build/icd" \
    --peer "pocl3=$peers/pocl3" --peer "pocl7=$peers/pocl7" --peer "intel=$peers/intel" |
    tee "$build/bench.txt"
"$bench/chart.py" <"$build/bench.txt" >"$build/bench.svg"

printf '\nThe cost of the default checks: a ratio of 0.9 is 11%%.\n'
"$bench/compare.py" --dir "$bench/kernels" --subject "belay=$build/icd" \
    --peer "unchecked=$build/icd,BELAY_CHECKS=none"
