#!/bin/sh
# Runs hashcat's MD5 benchmark, CLBlast's SGEMM and clpeak on Belay and its peers, one after another.
# Usage: programs.sh BUILD. Use a quiet machine.
set -eu
bench=$(dirname "$0")
build=$(realpath "$1")
"$bench/../scripts/install-packages.sh" programs
peers=$("$bench/peers.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME="$scratch" XDG_DATA_HOME="$scratch"
cc -O2 "$bench/sgemm.c" -o "$scratch/sgemm" -lclblast -lOpenCL

on() {
    driver=$1
    shift
    case $driver in
    belay) OCL_ICD_VENDORS=$build/icd "$@" ;;
    intel) OCL_ICD_VENDORS=$peers/intel LD_PRELOAD=$peers/env-intel/lib/libstdc++.so.6 "$@" ;;
    *) OCL_ICD_VENDORS=$peers/$driver "$@" ;;
    esac
}

drivers="belay pocl3 pocl7 intel"
for driver in $drivers; do
    printf 'hashcat MD5 on %s: ' "$driver"
    on "$driver" hashcat --benchmark -m 0 -D 1 --force --hwmon-disable </dev/null 2>&1 |
        awk '/^Speed/ { speed = $2 " " $3 } END { print speed ? speed : "failed" }'
done
for driver in $drivers; do
    printf 'SGEMM GFLOP/s on %s: ' "$driver"
    on "$driver" "$scratch/sgemm" || echo failed
done
for driver in $drivers; do
    printf 'clpeak on %s, for vectors of 1, 2, 4, 8 and 16:' "$driver"
    on "$driver" clpeak --global-bandwidth --compute-sp --compute-dp --compute-integer 2>&1 |
        awk '/\(G[A-Z]+\)$/ { $1 = $1; printf "\n  %s:", $0 }
             /^ +(float|double|half|int)[0-9]* +:/ { printf " %s", $3 } END { print "" }'
done
