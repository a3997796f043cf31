"""Runs optimize_graph."""

import hashlib
import os
import pathlib
import subprocess

from tensorflow.core.framework import graph_pb2

TOOL = os.path.abspath(os.environ.get("HOIST_TOOL", "tools/optimize_graph"))


def run(*flags, stdin=b"", **options):
    command = [TOOL, *map(str, flags)]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)


def optimize(graph_def, *flags):
    """The rewritten graph, and the summary."""
    streams = ["--input=-", "--output=-", "--binary_streams"]
    serialized = graph_def.SerializeToString(deterministic=True)
    if seeds := os.environ.get("HOIST_FUZZ_SEEDS"):
        pathlib.Path(seeds, hashlib.sha1(serialized).hexdigest()).write_bytes(serialized)
    done = run(*streams, *flags, stdin=serialized)
    assert done.returncode == 0, done.stderr.decode()
    return graph_pb2.GraphDef.FromString(done.stdout), done.stderr.decode()


def nodes_in(graph_def):
    """The nodes of the graph and of all its functions."""
    return [*graph_def.node, *(n for f in graph_def.library.function for n in f.node_def)]


def count_ops(graph_def, *ops):
    return sum(node.op in ops for node in nodes_in(graph_def))


def count_loops(graph_def):
    return count_ops(graph_def, "MapDefun", "While", "StatelessWhile", "LoopCond")
