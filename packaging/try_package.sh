#!/usr/bin/env bash
# try_package.sh [deb|clone]...: tries gfnprof as an ordinary user, each time in a new, minimal Debian 12.
#   deb    installs the .deb of ./dev package, and does the README's main job
#   clone  clones this checkout's last commit, and runs ./dev run and ./dev test
# DEBIAN_MIRROR picks the mirror.
set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

if [[ ${1:-} != --inside ]]; then
    ((EUID == 0)) || { echo "dev: try-package needs root, for debootstrap and chroot." >&2 && exit 1; }
    (($#)) || set -- deb clone
    for part in "$@"; do
        [[ $part == deb || $part == clone ]] || { echo "dev: '$part' is neither deb nor clone." >&2 && exit 2; }
    done
    for part in "$@"; do
        system=$(mktemp -d /var/tmp/gfnprof-debian.XXXXXX)
        trap 'rm -rf --one-file-system "$system"' EXIT
        # Its mounts and processes end with the namespaces, before the folder is removed.
        unshare --mount --pid --fork --kill-child --mount-proc "$0" --inside "$part" "$system"
        rm -rf --one-file-system "$system"
        echo "dev: $part works in a minimal Debian 12."
    done
    exit
fi
part=$2 system=$3

as_root() { chroot "$system" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
as_user() { as_root runuser --login user --command "set -ex; export PIP_CERT=/etc/ssl/certs/ca-certificates.crt; $1"; }

chmod 755 "$system"
debootstrap --variant=minbase bookworm "$system" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" >/dev/null
# The host's way to the network.
cp --dereference /etc/resolv.conf /etc/hosts "$system/etc"
mkdir -p "$system/usr/local/share"
[[ ! -d /usr/local/share/ca-certificates ]] || cp -r /usr/local/share/ca-certificates "$system/usr/local/share"
mount --bind "$system" "$system"
mount -t proc proc "$system/proc"
mount --rbind /dev "$system/dev"
mount --rbind /sys "$system/sys"
as_root useradd --create-home --shell /bin/bash user
as_root apt-get update -qq

if [[ $part == deb ]]; then
    cp "$ROOT"/build/packages/gfnprof_*.deb "$system/tmp/gfnprof.deb"
    as_root apt-get install -y -qq --no-install-recommends /tmp/gfnprof.deb >/dev/null
    as_user '
        gfnprof run --device cpu --compile eager step --repeats 3 --profile --json runs.json
        gfnprof run --device cpu --compile step --isolate --test-run
        gfnprof compare runs.json | grep "as fast"
        gfnprof export runs.json --figure speedup --width 3.25 --out speedup.pdf
        head -c 4 speedup.pdf | grep PDF'
    as_root apt-get install -y -qq --no-install-recommends xvfb xauth xdotool >/dev/null
    as_user "xvfb-run --auto-servernum sh -c 'gfnprof runs.json & timeout 30 xdotool search --sync --onlyvisible --name gfnprof && kill \$!'"
else
    as_root apt-get install -y -qq --no-install-recommends git sudo >/dev/null
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/user"
    git clone --quiet --bare --no-hardlinks "$ROOT" "$system/srv/gfnprof.git"
    as_root chown -R user /srv/gfnprof.git
    as_user '
        git clone --quiet file:///srv/gfnprof.git
        cd gfnprof
        if command -v nvcc; then exit 1; fi
        time ./dev run run --device cpu --compile eager step
        time ./dev test'
fi
