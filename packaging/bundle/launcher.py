"""Starts gfnprof. The program is in this package, and finds LibTorch in the `torch` package beside it."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(Path(__file__).parent / "lib/gfnprof/gfnprof")
    os.execv(program, [program, *sys.argv[1:]])
