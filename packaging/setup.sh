# shellcheck shell=bash
# Installs what a checkout needs. Sourced by ./dev. Every step can be interrupted and run again.

CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/gfnprof"
VENV="$CACHE/venv"

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
    say "$*"
    exit 1
}

# shellcheck source=packaging/apt.sh
source "$ROOT/packaging/apt.sh"
# shellcheck source=packaging/conda.sh
source "$ROOT/packaging/conda.sh"

# install_requirements FILE [VENV [PIP_FLAG...]]
install_requirements() (
    local file="$ROOT/packaging/$1" venv="${2:-$VENV}" lines wanted
    lines=$(cd "$ROOT/packaging" && sed -n 's/^-r //p' "$file" | xargs cat "$file")
    wanted=$(sha256sum <<<"$lines")
    mkdir -p "$CACHE"
    exec 9>"$venv.lock"
    flock 9
    [[ $(cat "$venv/$1.done" 2>/dev/null) == "$wanted" && ! -e $venv.incomplete && -x $venv/bin/python ]] && return 0

    say "installing into $venv: $(sed -E '/^(#|-r|$)/d' <<<"$lines" | xargs)"
    # pip takes a half-unpacked package for an installed one, so an interrupted environment is made afresh.
    if [[ -e $venv.incomplete || ! -x $venv/bin/pip || ! -x $venv/bin/python ]]; then
        touch "$venv.incomplete"
        "${BASE_PYTHON:-/usr/bin/python3}" -I -m venv --clear "$venv"
    fi
    touch "$venv.incomplete"
    # Isolated, or pip would count a torch on a cluster's PYTHONPATH as installed.
    "$venv/bin/python" -I -m pip install --no-user --disable-pip-version-check "${@:3}" --requirement "$file"
    echo "$wanted" >"$venv/$1.done"
    rm "$venv.incomplete"
)

# Sets INSTALLER to apt or conda.
choose_installer() {
    local reason
    INSTALLER=${GFNPROF_SETUP:-}
    case $INSTALLER in
    apt | conda) ;;
    "")
        INSTALLER=conda
        # A user who already has the conda environment is not asked for a password.
        [[ -e $CONDA/build.done && -n $(missing_packages "${BUILD_PACKAGES[@]}") ]] && return
        reason=$(why_not_apt)
        if [[ -z $reason ]]; then
            INSTALLER=apt
        elif [[ ! -e $CONDA/build.done ]]; then
            say "$reason, so conda-forge's packages are used."
        fi
        ;;
    *) die "GFNPROF_SETUP is '$INSTALLER', and must be apt or conda." ;;
    esac
}

use_conda_toolchain() {
    INSTALLER=conda BASE_PYTHON="$CONDA/build/bin/python"
    use_conda_environment build
}

set_up_toolchain() {
    choose_installer
    if [[ $INSTALLER == apt ]]; then install_packages "${BUILD_PACKAGES[@]}"; else use_conda_toolchain; fi
}

# in_toolchain COMMAND... hides an active conda environment and a cluster's modules, whose libraries CMake would take
# in place of the installer's.
in_toolchain() {
    local path=/usr/bin:/bin hidden=(
        CC CXX CFLAGS CPPFLAGS CXXFLAGS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
        CMAKE_PREFIX_PATH CONDA_PREFIX PKG_CONFIG_PATH PYTHONHOME PYTHONPATH
    )
    [[ $INSTALLER != conda ]] || path="$CONDA/build/bin:$path"
    env "${hidden[@]/#/--unset=}" PATH="$path" "$@"
}

# A compiler for each core and 2 GB of free memory, and 16 at most, since a login node limits each user's memory.
build_jobs() {
    local jobs by_memory
    jobs=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
    by_memory=$(($(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo) >> 21))
    ((jobs <= by_memory)) || jobs=$by_memory
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs > 16 ? 16 : jobs))}"
}

wants_cuda() {
    case ${GFNPROF_CUDA:-} in
    on) true ;;
    off) false ;;
    "") [[ -e /proc/driver/nvidia/version ]] || command -v nvidia-smi >/dev/null ;;
    *) die "GFNPROF_CUDA is '$GFNPROF_CUDA', and must be on or off." ;;
    esac
}

set_up_to_run() {
    set_up_toolchain
    if wants_cuda; then
        install_requirements requirements.txt
    else
        install_requirements requirements-cpu.txt "$VENV" --no-deps
    fi
}

# set_up_to_develop [DEBIAN_PACKAGE...]
set_up_to_develop() {
    set_up_toolchain
    if [[ $INSTALLER == apt ]] && { [[ -z $(missing_packages "$@") ]] || can_be_root; }; then
        install_packages "$@"
    else
        [[ $INSTALLER == apt ]] || use_conda_environment tools
        say "these are used only if the system has them, and tests that need a missing one are skipped: $*"
        export GFNPROF_SKIP_MISSING=1
    fi
    install_requirements requirements-dev.txt
}
