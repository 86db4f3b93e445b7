"""The child process that runs a user's script. It reads commands on stdin and writes events to descriptor 3."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("gfnprof needs Python 3.9 or later, and " + sys.executable + " is " + sys.version.split()[0])
    sys.dont_write_bytecode = True
    preloaded = set(sys.modules)
    from gfnprof_script.launch import launch

    launch(preloaded)
