#!/bin/sh
# vector_path.sh BELAY FILE.cl...: every kernel of each file takes the vector path.
set -eu
belay=$1
shift
status=0
for file; do
    paths=$("$belay" cc "$file" 2>&1) || status=1
    printf '%s\n' "$paths"
    case $paths in
    *"scalar path"*) status=1 ;;
    *"vector path"*) ;;
    *) status=1 ;;
    esac
done
exit $status
