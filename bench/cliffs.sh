#!/bin/sh
# Times every workload of bench/families beside the peers, and lists those below 0.8 of the best.
# Usage: cliffs.sh BUILD. Leaves the whole table in BUILD/bench-families.txt. Use a quiet machine.
set -eu
bench=$(dirname "$0")
build=$1
peers=$("$bench/peers.sh")

rm -rf "$build/families"
"$bench/expand.py" "$build/families"
"$bench/compare.py" --dir "$build/families" --rounds 2 --subject "belay=$build/icd" \
    --peer "pocl7=$peers/pocl7" --peer "intel=$peers/intel" | tee "$build/bench-families.txt" |
    awk 'NR == 1 || /^(PASS|FAIL)/ || $NF + 0 < 0.8'
