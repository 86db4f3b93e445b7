"""The child process of the torchgfn backend."""

import os
from typing import Any

from gfnprof_bridge.child import run_child


def set_variables(config: dict[str, Any]) -> None:
    if config.get("compile_cache") is False:  # The caches then go to this case's own temporary folder.
        for variable in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
            os.environ.pop(variable, None)


if __name__ == "__main__":
    run_child(
        "gfnprof_bridge.session",
        set_variables,
        "leave out --python and use the environment that `gfnprof setup-python` makes",
    )
