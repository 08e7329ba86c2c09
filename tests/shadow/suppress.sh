#!/bin/sh
# suppress.sh BELAY FAULTS_DIR: --suppress, as a user meets it.
set -eu
belay=$1
export CASE_DIR="$2"
fixture=$(realpath "$(dirname "$0")")/fixtures/suppressions-0.1.0.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck disable=SC2086 # CFLAGS is a list
cc -g ${CFLAGS:-} "$CASE_DIR/total-across-groups.c" -o racy -lOpenCL

# expect STATUS TEXT RULES: RULES is a format for printf.
expect() {
    # shellcheck disable=SC2059
    printf "$3" >rules
    status=0
    "$belay" run --checks=all --error-exitcode=9 --suppress=rules ./racy >out 2>&1 || status=$?
    [ "$status" = "$1" ] && grep -qF -- "$2" out && return
    echo "the rules '$3' gave status $status, not $1 and '$2':"
    cat out
    exit 1
}

for rule in 'data-race kernel:s?m' 'data-race function:main' '* file:total-*.c' 'data-race:sum' \
    'all file:racy' '\357\273\277# known\r\n\r\n  data-race\tkernel: sum  # why\r\n'; do
    expect 0 'no findings; 1 suppressed (1 data-race)' "$rule"
done
for rule in '' 'leak kernel:sum' 'data-race kernel:su' 'data-race kernel:main' 'data-race file:sum'; do
    expect 9 '1 error (1 data-race)' "$rule"
done
stored=$(cat "$fixture")
expect 0 '1 suppressed (1 data-race)' "$stored"
grep '^[^#]' "$fixture" | while IFS= read -r rule; do
    expect 0 '1 suppressed (1 data-race)' "$rule"
done
expect 2 "rules:3: 'data-rase' is not a kind of finding; did you mean 'data-race'?" '#\r\n\r\ndata-rase x'
expect 2 "rules:2: 'kernal' is not one of kernel, function and file" 'leak *\nleak kernal:x'
expect 2 'rules:1: a pattern is needed' 'leak'
expect 2 'save it as UTF-8' 'l\0e\0'

echo 'data-race kernel:sum' >rules
OCL_ICD_VENDORS=$BELAY_BUILD/icd BELAY_CHECKS=data-race BELAY_SUPPRESS=rules BELAY_ON_FAULT=abort \
    ./racy 2>&1 | grep -F 'belay: note: 1 finding suppressed'
