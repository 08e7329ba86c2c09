#!/bin/sh
# Runs the demonstration, and fails unless the picture is right and the mistake is reported.
# Usage: run.sh BUILD
set -eu
belay=$1/bin/belay
demo=$1/examples/demo/demo

printf '\n$ belay run demo mandelbrot\n'
"$belay" run --error-exitcode=3 "$demo" mandelbrot

printf '\n$ belay run demo overflow\n'
status=0
"$belay" run --error-exitcode=3 "$demo" overflow || status=$?
if [ $status -ne 3 ]; then
    echo "The faulty kernel should have been reported, but the status was $status." >&2
    exit 1
fi
