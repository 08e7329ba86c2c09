#!/bin/sh
# compile.sh LLVM_BINDIR OUTPUT WORK_STEM SOURCE [CLANG_OPTION...]: one part of the library.
set -eu
llvm=$1 output=$2 work=$3
shift 3

"$llvm/clang" --target=spir64-unknown-unknown -cl-std=CL3.0 -cl-no-stdinc -S -emit-llvm \
    -O1 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -fno-strict-aliasing \
    -fwrapv -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt \
    -Wall -Wno-bitwise-instead-of-logical -Wno-unused-function -Wno-unused-const-variable -Wno-unused-local-typedef \
    -MD -MF "$work.d" -MT "$output" -o "$work.ll" "$@"

# Opaque types become pointers, as in programs. Only INLINE functions are inlined: a vector overload
# stays a few calls. No pass here may merge or widen accesses, which are yet to be checked.
sed -E -i -e 's/target\("spirv\.Image"[^)]*\)/ptr addrspace(1)/g' \
    -e 's/target\("spirv\.Sampler"\)/ptr addrspace(2)/g' -e 's/target\("spirv\.Event"\)/ptr/g' \
    "$work.ll"
tidy='sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg'
unroll='loop(loop-rotate,loop-unroll-full)'
mkdir -p "$(dirname "$output")"
# opt always warns that it has no back end for SPIR, so it is heard only if it fails.
"$llvm/opt" -strip-named-metadata -o "$output" "$work.ll" \
    -passes="function(lower-expect,sroa),always-inline,function($tidy,$unroll,$tidy),globaldce" \
    2>"$work.log" || { cat "$work.log" >&2 && exit 1; }
rm "$work.ll" "$work.log"
