"""Runs optimize_graph."""

import hashlib
import os
import pathlib
import subprocess

from tensorflow.core.framework import graph_pb2

TOOL = os.path.abspath(os.environ.get("HOIST_TOOL", "tools/optimize_graph"))
STREAMS = ["--input=-", "--output=-", "--binary_streams"]
LOOPS = ["MapDefun", "While", "StatelessWhile"]


def run(*flags, stdin=b"", **options):
    command = [TOOL, *map(str, flags)]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)


def _save(seed, folder):
    pathlib.Path(folder, hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def _save_seeds(graph_def, folder):
    """For the fuzzer, which is the faster the smaller they are: a few loops, each by itself."""
    loops = [node.name for node in graph_def.node if node.op in LOOPS]
    for fetch in {*loops[::4], *loops[-1:]} or {""}:
        flags = ["--passes=dead_nodes", f"--fetch={fetch}"]
        _save(run(*STREAMS, *flags, stdin=graph_def.SerializeToString()).stdout, folder)


def optimize(graph_def, *flags):
    """The rewritten graph, and the summary."""
    if folder := os.environ.get("HOIST_FUZZ_SEEDS"):
        _save_seeds(graph_def, folder)
    done = run(*STREAMS, *flags, stdin=graph_def.SerializeToString(deterministic=True))
    assert done.returncode == 0, done.stderr.decode()
    rewritten = graph_pb2.GraphDef.FromString(done.stdout)
    if folder := os.environ.get("HOIST_PROGRAM_SEEDS"):
        for node in nodes_in(rewritten):
            if "program" in node.attr:
                _save(node.attr["program"].s, folder)
    return rewritten, done.stderr.decode()


def nodes_in(graph_def):
    """The nodes of the graph and of all its functions."""
    return [*graph_def.node, *(n for f in graph_def.library.function for n in f.node_def)]


def count_ops(graph_def, *ops):
    return sum(node.op in ops for node in nodes_in(graph_def))


def count_loops(graph_def):
    return count_ops(graph_def, *LOOPS, "LoopCond")
