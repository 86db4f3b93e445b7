#!/usr/bin/env bash
# try_offline.sh [FOLDER]: rehearses the archive of ./dev offline-pack on the CPU, as an ordinary user without a network, in
# a minimal Debian 13 that has g++, CMake, Python and torch 2.11. The system is kept in FOLDER, if one is given, and a
# second call goes on with its build. DEBIAN_MIRROR picks the mirror.
set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
archive="$ROOT/build/gfnprof-offline.tar.gz"

if [[ ${1:-} != --inside ]]; then
    ((EUID == 0)) || { echo "dev: try-offline needs root, for debootstrap and chroot." >&2 && exit 1; }
    [[ -e $archive ]] || { echo "dev: $archive is missing. Run ./dev offline-pack first." >&2 && exit 1; }
    system=${1:-$(mktemp -d /var/tmp/gfnprof-debian.XXXXXX)}
    (($#)) || trap 'rm -rf --one-file-system "$system"' EXIT
    if [[ ! -e $system/trial && -n $(ls -A "$system" 2>/dev/null) ]]; then
        echo "dev: $system is neither empty nor the folder of an earlier trial." >&2
        exit 1
    fi
    # Its mounts and processes end with the namespaces, before the folder is removed.
    unshare --mount --pid --fork --kill-child --mount-proc "$0" --inside "$system"
    echo "dev: the pack works on the CPU in a minimal Debian 13 without a network."
    exit
fi
system=$2

as_root() { chroot "$system" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }

mkdir -p "$system/trial"
chmod 755 "$system"
if [[ ! -e $system/trial/system ]]; then
    debootstrap --variant=minbase trixie "$system" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" >/dev/null
    touch "$system/trial/system"
fi
mount --bind "$system" "$system"
mount -t proc proc "$system/proc"
mount --rbind /dev "$system/dev"
mount --rbind /sys "$system/sys"
if [[ ! -e $system/trial/tools ]]; then
    # The host's way to the network.
    cp --dereference /etc/resolv.conf /etc/hosts "$system/etc"
    [[ ! -d /usr/local/share/ca-certificates ]] || cp -r /usr/local/share/ca-certificates "$system/usr/local/share"
    as_root apt-get update -qq
    as_root apt-get install -y -qq --no-install-recommends ca-certificates cmake g++ python3-venv >/dev/null
    as_root python3 -m venv /opt/torch
    as_root /opt/torch/bin/pip install --quiet --no-cache-dir --cert /etc/ssl/certs/ca-certificates.crt torch==2.11.0
    as_root useradd --create-home --shell /bin/bash user
    touch "$system/trial/tools"
fi

install -m 644 "$archive" "$system/tmp"
unshare --net chroot "$system" env -i PATH=/usr/sbin:/usr/bin runuser --login user --command '
    set -e
    tar -xf /tmp/gfnprof-offline.tar.gz
    PATH=/opt/torch/bin:/usr/bin gfnprof-offline/dev offline-run --cpu --minutes 60'
