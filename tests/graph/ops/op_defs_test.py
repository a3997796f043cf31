"""The compiled-in signatures are those of the installed TensorFlow."""

import pathlib

from tools import generate_op_defs


def test_signatures_are_up_to_date():
    committed = pathlib.Path("graph/ops/tensorflow_ops.txtpb").read_text().splitlines(keepends=True)
    assert committed == [
        *generate_op_defs.HEADER.splitlines(keepends=True),
        *generate_op_defs.lines(),
    ]
