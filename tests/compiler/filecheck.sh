#!/bin/sh
# filecheck.sh PASSES FILECHECK FILE...
#
# For each line "RUN: PREFIX SETTING..." in a file's comments, runs PASSES on the file with those
# settings, and matches what it prints against the lines that start with PREFIX.
set -eu
passes=$1 filecheck=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
for file; do
    grep -o 'RUN: .*' "$file" >"$scratch/runs"
    while read -r _ prefix settings; do
        # shellcheck disable=SC2086 # the settings are words
        if ! "$passes" "$file" $settings </dev/null >"$scratch/output" ||
            ! "$filecheck" --dump-input=never --check-prefix="$prefix" "$file" <"$scratch/output"; then
            echo "FAILED: $file $prefix"
            status=1
        fi
    done <"$scratch/runs"
done
exit $status
