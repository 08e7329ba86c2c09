#!/bin/sh
# Builds the driver with ThreadSanitizer in BUILD-threads, and makes random calls of it, bare and
# guarded. The compiler is that of BUILD. Usage: threads.sh BUILD CALLS [SEED]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
plain=$(cd "$1" && pwd)
build=$plain-threads
shift
cmake -S "$here/../.." -B "$build" -G Ninja --log-level=WARNING -DBELAY_SANITIZE=thread \
    -DCMAKE_BUILD_TYPE=Debug -DBELAY_BUILTINS_FROM="$plain"
cmake --build "$build" --target random_api belay_driver
ln -sf "$plain/lib/belay/belay-cc" "$build/lib/belay/"

export OCL_ICD_VENDORS="$build/icd" XDG_CACHE_HOME="$build/test-cache" BELAY_LOG=/dev/null
export TSAN_OPTIONS="suppressions='$here/threads.supp'"
"$build/tests/stress/random_api" bare "$@"
# The host-race check reads the bytes that the test races on.
BELAY_CHECKS=all,-host-race "$build/tests/stress/random_api" guarded "$@"
