#!/usr/bin/env bash
# try_package.sh [TRIAL...]: tries gfnprof as an ordinary user, each time in a new, minimal Debian. A trial is one of
# these, with a Debian version after a hyphen, or alone for its usual versions:
#   wheel, tarball, deb  install that package of ./dev package, and do the README's jobs with it
#   clone                clones this checkout's last commit, and runs ./dev run
# What a trial exports, and a picture of its window, are left in build/trials. DEBIAN_MIRROR picks the mirror.
set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=packaging/setup.sh
source "$ROOT/packaging/setup.sh"
USUAL=(wheel-11 wheel-13 tarball-11 deb-12 clone-11 clone-13)
CODE_NAMES=([11]=bullseye [12]=bookworm [13]=trixie)
MOST_DOWNLOADED_MB=1500

if [[ ${1:-} != --inside ]]; then
    ((EUID == 0)) || die "try-package needs root, for debootstrap and chroot."
    (($#)) || set -- "${USUAL[@]}"
    trials=()
    for name in "$@"; do
        [[ $name =~ ^(wheel|tarball|deb|clone)(-1[123])?$ ]] ||
            die "'$name' is not wheel, tarball, deb or clone, alone or with -11, -12 or -13."
        [[ $name == clone* || -d $ROOT/build/packages ]] || die "build/packages is missing. Run ./dev package first."
        [[ $name != *-* ]] || trials+=("$name")
        for usual in "${USUAL[@]}"; do [[ $usual != "$name"-* ]] || trials+=("$usual"); done
    done
    [[ ! ${trials[*]} =~ (wheel|clone)-11 ]] || type -P micromamba >/dev/null ||
        die "wheel-11 and clone-11 need micromamba on root's PATH."
    for trial in "${trials[@]}"; do
        system=$(mktemp -d /var/tmp/gfnprof-debian.XXXXXX)
        trap 'rm -rf --one-file-system "$system"' EXIT
        SECONDS=0
        # Its mounts and processes end with the namespaces, before the folder is removed.
        unshare --mount --pid --fork --kill-child --mount-proc "$0" --inside "${trial%-*}" "${trial#*-}" "$system"
        rm -rf --one-file-system "$system"
        say "the ${trial%-*} works in a minimal Debian ${trial#*-}. The trial took $SECONDS s."
    done
    exit
fi
kind=$2 version=$3 system=$4

in_system() { chroot "$system" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive "$@"; }
apt_install() { in_system apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }
as_user() { in_system runuser --login user --command "set -e; source /opt/trial/jobs.sh; set -x; $1"; }
received_mb() { awk -F '[: ]+' 'NR > 2 && $2 != "lo" { sum += $3 } END { printf "%d", sum / 1e6 }' /proc/net/dev; }

make_system() {
    chmod 755 "$system"
    debootstrap --variant=minbase "${CODE_NAMES[version]}" "$system" "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" >/dev/null
    mount --bind "$system" "$system"
    mount -t proc proc "$system/proc"
    mount --rbind /dev "$system/dev"
    mount --rbind /sys "$system/sys"
    cp -r "$ROOT/packaging/trial" "$system/opt"
    # The host's way to the network.
    cp --dereference /etc/resolv.conf /etc/hosts "$system/etc"
    cp --dereference /etc/ssl/certs/ca-certificates.crt "$system/opt/trial"
    in_system useradd --create-home --shell /bin/bash user
    in_system apt-get update -qq
}

# Debian 11 has no Python that torch serves, nor a compiler or a Qt for gfnprof.
give_micromamba() { install -D "$(type -P micromamba)" "$system/usr/local/bin/micromamba"; }

install_gfnprof() {
    [[ $kind == clone ]] || cp "$ROOT"/build/packages/* "$system/opt/trial"
    case $kind-$version in
    wheel-11)
        give_micromamba
        as_user install_with_uv
        ;;
    wheel-*)
        apt_install pipx
        as_user 'pipx install /opt/trial/gfnprof_desktop-*.whl'
        ;;
    tarball-*) as_user unpack_tarball ;;
    deb-*) in_system sh -c 'apt-get install -y -qq --no-install-recommends /opt/trial/gfnprof_*.deb >/dev/null' ;;
    clone-*) build_clone ;;
    esac
}

build_clone() {
    local before downloaded
    apt_install git
    if ((version == 11)); then
        give_micromamba
    else
        apt_install sudo
        echo 'user ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/user"
    fi
    git clone --quiet --bare --no-hardlinks "$ROOT" "$system/srv/gfnprof.git"
    in_system chown -R user /srv/gfnprof.git
    before=$(received_mb)
    as_user "clone_and_build $( ((version == 11)) && echo conda || echo apt)"
    downloaded=$(($(received_mb) - before))
    say "this machine received $downloaded MB during ./dev run."
    [[ -e /proc/driver/nvidia/version ]] || ((downloaded < MOST_DOWNLOADED_MB)) || die "that is over $MOST_DOWNLOADED_MB MB."
}

make_system
install_gfnprof
# Before the display servers come, since their libraries would hide any that a package lacks.
[[ $kind == clone ]] || as_user check_libraries
as_user compare_and_export
[[ $kind != wheel ]] || as_user profile_script
apt_install xauth xdotool xvfb
as_user open_under_x11
if [[ $kind == wheel ]]; then
    apt_install weston
    as_user open_under_wayland
fi
install -D -m 644 --target-directory "$ROOT/build/trials/$kind-$version" "$system"/home/user/{speedup.pdf,window.xwd}
