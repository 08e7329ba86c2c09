#!/bin/sh
# Checks the format of all code and runs the static analysers. BUILD must have been built.
# Usage: lint.sh [BUILD]
set -eu
cd "$(dirname "$0")/.."
build=${1:-build}
status=0

# Runs a command on the tracked files that match a pattern, a batch at a time on every core.
check() {
    pattern=$1 batch=$2
    shift 2
    echo "lint: ${1##*/}"
    git ls-files -z | grep -zP "$pattern" | xargs -0 -r -n "$batch" -P "$(nproc)" "$@" || status=1
}

echo "lint: rooms"
scripts/check-rooms.sh || status=1

tools=$build/lint-tools
[ -x "$tools/bin/pip" ] || /usr/bin/python3 -m venv "$tools"
"$tools/bin/pip" install -q --disable-pip-version-check -r scripts/lint-requirements.txt

check '\.[ch]$|^src/.*\.cl$' 100 clang-format-22 --dry-run -Werror
check '\.sh$|^\.ci/run$' 100 shellcheck
check '\.py$' 1000 "$tools/bin/ruff" check -q
check '\.py$' 1000 "$tools/bin/ruff" format -q --diff
check '\.py$' 1000 "$tools/bin/mypy" --no-error-summary
# The fault cases are built as a user's programs would be, with the flags that lie beside them.
check '^tests/faults/.*\.c$' 20 clang-tidy-22 --quiet
check '^(?!tests/faults/).*\.c$' 4 clang-tidy-22 --quiet -p "$build"
exit $status
