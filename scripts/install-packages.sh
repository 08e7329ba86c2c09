#!/bin/sh
# Installs the Debian packages of the given sections of packages.txt that are missing.
# Usage: install-packages.sh SECTION...
set -eu

wanted=$(tr -d '\r' <"$(dirname "$0")/packages.txt" | awk -v sections=" $* " '
    /^\[/ { gsub(/[][ ]/, ""); is_wanted = index(sections, " " $0 " "); next }
    is_wanted && NF && $1 !~ /^#/ { print $1 }')
if [ -z "$wanted" ]; then
    echo "install-packages.sh: packages.txt has no section among: $*" >&2
    exit 2
fi

set --
for package in $wanted; do
    # shellcheck disable=SC2016 # the format is dpkg's, not the shell's
    dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian. Install the equivalents of these, then run 'make': $*" >&2
    exit 1
fi
sudo=
if [ "$(id -u)" -ne 0 ]; then
    sudo=sudo
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo. As root, run: apt-get install $*" >&2
        exit 1
    fi
fi
echo "Installing Debian packages${sudo:+ through sudo}: $*"
$sudo apt-get update -qq
for package in "$@"; do
    LC_ALL=C apt-cache policy "$package" | grep -q 'Candidate: [^(]' && continue
    cat >&2 <<END
APT's sources do not have $package. Debian 12 has LLVM 22 only in its security archive. If that is
missing, add this line to /etc/apt/sources.list and try again:
    deb http://deb.debian.org/debian-security bookworm-security main
END
    exit 1
done
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
