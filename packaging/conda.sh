# shellcheck shell=bash
# Environments from conda-forge, which need no root. Sourced by setup.sh.

CONDA="$CACHE/conda"
# shellcheck disable=SC2034  # ./dev passes these to CMake.
CONDA_CMAKE_FLAGS=(
    -DCMAKE_CXX_COMPILER="$CONDA/build/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$CONDA/build"
    "-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/usr/local"
    # The libraries need the environment's libstdc++, which is newer than the one that its compiler links against.
    "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined"
)

# In a user's shell these are often functions, which a script cannot call, and a variable names the program.
find_conda() {
    local name
    for name in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" ~/.local/bin/micromamba; do
        type -P "$name" && return
    done
    die "there is no micromamba, mamba or conda. One file is enough, and it needs no root:
    curl -fL --create-dirs -o ~/.local/bin/micromamba \\
        https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
    chmod +x ~/.local/bin/micromamba
Then run this again."
}

# make_conda_environment NAME makes $CONDA/NAME from packaging/conda/NAME.txt.
make_conda_environment() (
    local file="$ROOT/packaging/conda/$1.txt" prefix="$CONDA/$1" conda
    mkdir -p "$CONDA"
    exec 9>"$prefix.lock"
    flock 9
    [[ -d $prefix && $(cat "$prefix.done" 2>/dev/null) == "$(<"$file")" ]] && return 0

    conda=$(find_conda)
    say "installing into $prefix: $(sed -E '/^(#|$)/d' "$file" | xargs)"
    rm -rf "$prefix" "$prefix.done"
    # The solver is told of the oldest glibc that the packages serve, whatever this system has.
    CONDA_OVERRIDE_GLIBC=2.28 "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge --file "$file"
    cp "$file" "$prefix.done"
)

use_conda_environment() {
    make_conda_environment "$1"
    PATH="$CONDA/$1/bin:$PATH"
}
