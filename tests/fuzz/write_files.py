"""Writes a small file of each kind that Hoist reads, as seeds: write_files.py FOLDER"""

import pathlib
import sys

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.framework import op_def_registry


def main(folder):
    double = tf.function(lambda x: x * 2)
    with tf.Graph().as_default() as graph:
        v = tf.compat.v1.get_variable("v", [2])
        tf.compat.v1.add_to_collection("results", double(v))
        meta_graph = tf.compat.v1.train.Saver().export_meta_graph(strip_default_attrs=True)
    messages = {
        "graph": graph.as_graph_def(),
        "library": graph.as_graph_def().library,
        "meta_graph": meta_graph,
        "ops": op_def_pb2.OpList(op=[op_def_registry.get(op) for op in ["Unpack", "IdentityN"]]),
    }
    for op in messages["ops"].op:
        op.name += "Custom"
    for name, message in messages.items():
        (folder / f"{name}.pb").write_bytes(message.SerializeToString())
        (folder / f"{name}.pbtxt").write_text(str(message))
    np.save(folder / "columns.npy", np.ones([2, 3], "f4", order="F"))
    np.save(folder / "strings.npy", np.array([b"a", b"bc"]))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
