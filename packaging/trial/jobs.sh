# shellcheck shell=bash
# What the ordinary user of try_package.sh does. Each job runs in a login shell of its own, and stops at its first error.

set -o pipefail
export SSL_CERT_FILE=/opt/trial/ca-certificates.crt
export PIP_CERT=$SSL_CERT_FILE MAMBA_SSL_VERIFY=$SSL_CERT_FILE PIP_NO_CACHE_DIR=1
mkdir -p ~/.local/bin
PATH=~/.local/bin:$PATH

install_with_uv() {
    micromamba create --quiet --yes --prefix ~/conda --override-channels --channel conda-forge python=3.12 uv
    ~/conda/bin/uv tool install --quiet --no-cache --python ~/conda/bin/python /opt/trial/gfnprof_desktop-*.whl
}

unpack_tarball() {
    tar -xf /opt/trial/gfnprof-*.tar.gz
    ln -s ~/gfnprof-*/bin/gfnprof ~/.local/bin
}

# clone_and_build INSTALLER, which is the one that ./dev must choose.
clone_and_build() {
    git clone --quiet file:///srv/gfnprof.git
    gfnprof/dev run run --device cpu --compile eager step --test-run
    grep "^$1 " gfnprof/build/installer.txt
    ln -s ~/gfnprof/build/gfnprof ~/.local/bin
}

check_libraries() {
    local lacking plugins
    plugins=$(find ~ /usr/lib -path '*/lib/gfnprof/plugins')
    lacking=$(ldd "$plugins"/*/*.so "$plugins"/../{gfnprof,libgfnprof_native.so} | sed -n '/not found/p')
    [[ -z $lacking ]]
}

compare_and_export() {
    gfnprof doctor
    gfnprof run --device cpu --compile eager step --repeats 3 --n-iterations 50 --profile --json runs.json
    gfnprof run --device cpu --compile step --isolate --test-run
    gfnprof compare runs.json | grep "as fast"
    grep -m 1 -o '"blas": *"[a-z]*"' runs.json
    gfnprof export runs.json --figure speedup --width 3.25 --out speedup.pdf
    grep --text -m 1 '/FontName.*DejaVu' speedup.pdf
}

# The script runs in the environment that the wheel was installed in, which has torch.
profile_script() {
    gfnprof run --script /opt/trial/train.py --python "$(dirname "$(realpath ~/.local/bin/gfnprof)")/python" --profile |
        tee profile.txt
    grep 'train.py:[0-9]' profile.txt
}

open_under_x11() {
    # shellcheck disable=SC2016  # The inner shell expands it.
    xvfb-run --auto-servernum --server-args "-screen 0 1280x720x24 -fbdir $HOME" sh -ec '
        gfnprof runs.json &
        timeout 30 xdotool search --sync --onlyvisible --name gfnprof
        sleep 3
        cp Xvfb_screen0 window.xwd
        kill $!'
}

open_under_wayland() {
    XDG_RUNTIME_DIR=$(mktemp -d)
    export XDG_RUNTIME_DIR WAYLAND_DISPLAY=trial XDG_SESSION_TYPE=wayland
    weston --backend=headless-backend.so --socket=trial --log=weston.log &
    timeout 30 sh -c "until [ -S $XDG_RUNTIME_DIR/trial ]; do sleep 0.2; done"
    # It is still running when its time is up, and has given the compositor a title and a picture.
    local status=0
    WAYLAND_DEBUG=1 timeout 8 gfnprof runs.json 2>wayland.log || status=$?
    ((status == 124))
    grep -m 1 'xdg_toplevel.*set_title.*gfnprof' wayland.log
    grep -m 1 'wl_surface.*attach(wl_buffer' wayland.log
    kill $!
}
