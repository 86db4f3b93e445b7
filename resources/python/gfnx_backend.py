"""The child process of the gfnx backend."""

import os
from typing import Any

from gfnprof_bridge.child import run_child
from gfnprof_gfnx.threads import limit_pools


def set_variables(config: dict[str, Any]) -> None:
    limit_pools(config["threads"])
    os.environ.update(
        JAX_PLATFORMS="cpu",
        JAX_ENABLE_X64="0",
        JAX_ENABLE_COMPILATION_CACHE="0",  # A program from a cache would hide the compile time.
    )


if __name__ == "__main__":
    run_child(
        "gfnprof_gfnx.session",
        set_variables,
        "unset GFNPROF_GFNX_PYTHON and use the environment that `gfnprof setup-python --backend gfnx` makes",
    )
