#!/usr/bin/env bash
# Installs Belay from its .deb and from a clone, and uses each as a user who is not root, with the
# checkout and the build out of sight. It runs in a mount namespace over overlays of the system's
# folders, so the machine is left as it was. Usage: run.sh BUILD, after `make package`.
set -euo pipefail

if [[ ${1-} != --inside ]]; then
    work=$(mktemp -d)
    trap 'rmdir "$work"' EXIT
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" unshare --mount "$0" --inside "$(realpath "$1")" "$work"
    exit
fi
checkout=$(realpath "$(dirname "$0")/../..") build=$2 work=$3

fail() {
    echo "package: FAIL: $1" >&2
    exit 1
}

as_user() {
    setpriv --reuid=65534 --regid=65534 --clear-groups env -i HOME="$work/home" PATH=/usr/bin:/bin "$@"
}

expect() {
    local status=$1 words=$2 output found=0
    shift 2
    output=$(as_user "$@" 2>&1) || found=$?
    [[ $found == "$status" && $output == *"$words"* ]] ||
        fail "'$*' should end with $status and print '$words', but ended with $found:"$'\n'"$output"
}

use_command() {
    rm -rf "$work/home/.cache"
    expect 0 "Belay" "$1" run clinfo -l
    expect 0 " 0 of those shown differ" "$1" run "$work/demo" mandelbrot
    expect 3 "out[i] = i * i;" "$1" run --error-exitcode=3 "$work/demo" overflow
}

completions() {
    # shellcheck disable=SC2016 # for the inner shell
    expect 0 "$2" COMP_LINE="$1" COMP_POINT=${#1} bash -c \
        '. /usr/share/bash-completion/completions/belay && _belay && echo "[${COMPREPLY[*]}]"'
}

mount -t tmpfs -o mode=755 none "$work"
for folder in usr etc var; do
    mkdir -p "$work/upper/$folder" "$work/scratch/$folder"
    mount -t overlay overlay "/$folder" \
        -o "lowerdir=/$folder,upperdir=$work/upper/$folder,workdir=$work/scratch/$folder"
done
install -d -o 65534 "$work/home"
install -m 755 "$build/examples/demo/demo" "$work"
cp "$build"/belay_*.deb "$work/belay.deb"
cd "$work"

git -c safe.directory='*' clone -q "file://$checkout" clone
make -s -C clone install PREFIX="$work/first prefix" \
    CMAKE_FLAGS="-DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None -DBELAY_BUILTINS_FROM='$build'" >log ||
    fail "the clone does not install: $(tail log)"
rm -rf clone
mount -t tmpfs none "$build"
mount -t tmpfs none "$checkout"

expect 0 "Belay" OCL_ICD_VENDORS="$work/first prefix/etc/OpenCL/vendors" clinfo -l
use_command "$work/first prefix/bin/belay"
mv "first prefix" moved
use_command "$work/moved/bin/belay"
rm -rf moved

# Minimal images tell dpkg to leave manuals out.
rm -f /etc/dpkg/dpkg.cfg.d/* /etc/OpenCL/vendors/*
dpkg --no-triggers -i belay.deb >/dev/null
expect 0 "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE" clinfo --raw
expect 0 "out-of-bounds" "$work/demo" overflow
expect 0 "Drivers that work: 1 of 1." belay doctor
use_command belay
expect 0 "BELAY_KERNEL_TIMEOUT" man belay
[[ -z $(as_user man --warnings belay 2>&1 >/dev/null) ]] || fail "the man page has warnings"
completions "belay doc" "[doctor]"
completions "belay doctor --j" "[--json]"
completions "belay run --on-f" "[--on-fault=]"
completions "belay run --on-fault=c" "[continue]"
completions "belay run --checks=leak,data" "[leak,data-race]"
dpkg --no-triggers -r belay >/dev/null
[[ ! -e /etc/OpenCL/vendors/belay.icd && ! -e /usr/lib/belay ]] || fail "removal left files behind"
echo "package: ok"
