"""Starts the `optimize_graph` that the package carries."""

import os
import pathlib
import sys


def main() -> None:
    program = pathlib.Path(__file__).with_name("optimize_graph")
    # --verify asks python3 where TensorFlow is.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    os.execv(program, [program.name, *sys.argv[1:]])
