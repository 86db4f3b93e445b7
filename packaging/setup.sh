# shellcheck shell=bash
# Installs what a checkout needs on Debian 12. Sourced by ./dev. Every step can be interrupted and run again.

CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/gfnprof"
VENV="$CACHE/venv"

# An offline pack takes its copy of these libraries from /usr/include.
HEADER_PACKAGES=(libboost-dev libcereal-dev libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev)
BUILD_PACKAGES=(
    ca-certificates ccache cmake g++ ninja-build pkgconf python3-dev python3-venv
    "${HEADER_PACKAGES[@]}" libarchive-dev libhwy-dev libicu-dev libutf8proc-dev zlib1g-dev
    fonts-dejavu-core libgl-dev libqcustomplot-dev qt6-base-dev qt6-qpa-plugins qt6-svg-dev
)

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
    say "$*"
    exit 1
}

require_debian_12() {
    local system
    # shellcheck source=/dev/null
    system=$(. /etc/os-release 2>/dev/null && echo "${ID:-} ${VERSION_ID:-}") || system=$(uname -s)
    [[ $system == "debian 12" ]] ||
        die "./dev sets up Debian 12 only, and this is $system. docs/building.md shows how to build here with CMake."
}

install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "installing Debian packages: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "sudo is missing. As root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    as_root+=(env DEBIAN_FRONTEND=noninteractive)
    "${as_root[@]}" dpkg --configure --pending
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --fix-broken --no-install-recommends "${missing[@]}"
}

# install_requirements FILE [VENV]
install_requirements() (
    local file="$ROOT/packaging/$1" venv="${2:-$VENV}" wanted
    wanted=$(cd "$ROOT/packaging" && sed -n 's/^-r //p' "$file" | xargs cat "$file" | sha256sum)
    mkdir -p "$CACHE"
    exec 9>"$venv.lock"
    flock 9
    [[ $(cat "$venv/$1.done" 2>/dev/null) == "$wanted" && ! -e $venv.incomplete ]] && return 0

    say "installing into $venv: $(sed -E '/^(#|-r|$)/d' "$file" | xargs)"
    # pip takes a half-unpacked package for an installed one, so an interrupted environment is made afresh.
    if [[ -e $venv.incomplete || ! -x $venv/bin/pip ]]; then
        touch "$venv.incomplete"
        /usr/bin/python3 -m venv --clear "$venv"
    fi
    touch "$venv.incomplete"
    "$venv/bin/pip" install --disable-pip-version-check --requirement "$file"
    echo "$wanted" >"$venv/$1.done"
    rm "$venv.incomplete"
)

# set_up REQUIREMENTS_FILE [DEBIAN_PACKAGE...]
set_up() {
    require_debian_12
    install_packages "${BUILD_PACKAGES[@]}" "${@:2}"
    install_requirements "$1"
}
