# shellcheck shell=bash
# The system's packages, through apt. Sourced by setup.sh.

# An offline pack takes its copy of these libraries from /usr/include.
HEADER_PACKAGES=(libboost-dev libcereal-dev libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev)
BUILD_PACKAGES=(
    ca-certificates ccache cmake g++ ninja-build pkgconf python3-dev python3-venv
    "${HEADER_PACKAGES[@]}" libarchive-dev libhwy-dev libicu-dev libutf8proc-dev zlib1g-dev
    fonts-dejavu-core libgl-dev libqcustomplot-dev qt6-base-dev qt6-qpa-plugins qt6-svg-dev
)
LEAST_VERSIONS=("cmake (>= 3.25)" "g++ (>= 4:12)" "python3-dev (>= 3.11)" "qt6-base-dev (>= 6.4)")

# Prints those of the packages that are not installed.
missing_packages() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1) == installed ]] ||
            echo "$package"
    done
}

# It asks for no password, since sudo reports a user who tries one without the right to.
can_be_root() {
    ((EUID == 0)) && return
    command -v sudo >/dev/null || return
    [[ " $(id --groups --name) " =~ \ (sudo|admin|wheel)\  ]] || sudo --non-interactive --list &>/dev/null
}

as_root() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive "$@"
}

# Prints why apt cannot give all that the build needs, or nothing if it can.
why_not_apt() {
    if ! command -v apt-get >/dev/null; then
        echo "this system has no apt"
        return
    fi
    if [[ -n $(missing_packages "${BUILD_PACKAGES[@]}") ]]; then
        if ! can_be_root; then
            echo "apt's packages need root"
            return
        fi
        # A new container has no lists yet.
        [[ -n $(apt-get indextargets "Identifier: Packages") ]] || as_root apt-get update -qq >&2
    fi
    apt-get satisfy --simulate --no-install-recommends "${BUILD_PACKAGES[@]}" "${LEAST_VERSIONS[@]}" &>/dev/null ||
        echo "apt here does not offer all that the build needs, such as Qt 6.4 and GCC 12"
}

install_packages() {
    local missing
    command -v apt-get >/dev/null || die "this needs a system with apt, to install: $*"
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || command -v sudo >/dev/null || die "sudo is missing. As root, run: apt-get install ${missing[*]}"
    say "installing with apt: ${missing[*]}"
    as_root dpkg --configure --pending || die "dpkg failed as root. To build without root, set GFNPROF_SETUP=conda."
    as_root apt-get update -qq
    as_root apt-get install -y -qq --fix-broken --no-install-recommends "${missing[@]}"
}

require_debian_12() {
    local system
    # shellcheck source=/dev/null
    system=$(. /etc/os-release 2>/dev/null && echo "${ID:-} ${VERSION_ID:-}") || system=$(uname -s)
    [[ $system == "debian 12" ]] || die "this command packs Debian 12's own sources, and this system is $system."
}
