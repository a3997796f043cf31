"""What goes into row programs, what stays between them, and what the user is told."""

import json
import os

import numpy as np
import pytest
import tensorflow as tf

from tests.compiler import checks
from tests.compiler.checks import floats, ints, rng
from tests.support import plugin, running, tool

WEIGHTS = rng.standard_normal((300, 300)).astype(np.float32) / 20


def mixed(x, i):
    y = tf.tanh(x * 2 - tf.reduce_mean(x)) / (1 + x * x)
    z = tf.linalg.matvec(WEIGHTS, y)
    return tf.nn.softmax(z * z + y)[i] * 3, tf.strings.as_string(i)


def test_a_large_product_stays_between_two_programs():
    arrays = floats(300), ints(0, 300)
    loop, compiled, summary = checks.graphs(mixed, *arrays)
    assert checks.count_programs(compiled) == 2, summary
    assert "not compiled: MatMul, because TensorFlow's own kernel is faster" in summary
    assert "not compiled: AsString, because row programs have no such op" in summary
    running.assert_agree(loop, compiled, *arrays)


def test_the_report_says_so_too(tmp_path):
    loop, _, _ = checks.graphs(mixed, floats(300), ints(0, 300))
    tool.optimize(loop, "--target=hoist", f"--report={tmp_path / 'report.json'}")
    (report,) = json.loads((tmp_path / "report.json").read_text())["loops"]
    nodes = {node["op"]: node for node in report["hoisted"]}
    assert nodes["Softmax"]["compiled"]
    assert "compiled" not in nodes["MatMul"]
    assert "faster" in nodes["MatMul"]["reason"]


@pytest.mark.parametrize("rows", [0, 1, 16, 17, 5000])
def test_any_number_of_rows(rows):
    def body(x):
        return tf.reduce_sum(tf.exp(x) * x) - x

    loop, compiled, summary = checks.graphs(body, floats(3), shapes="batch")
    assert checks.count_programs(compiled) == 1, summary
    assert running.load(compiled).get_tensor_by_name("output_0:0").shape.as_list() == [None, 3]
    running.assert_agree(loop, compiled, rng.standard_normal((rows, 3)).astype(np.float32))


def test_the_results_do_not_depend_on_the_threads():
    def body(x):
        y = tf.while_loop(lambda y: y[0] < 9, lambda y: [tf.sqrt(y * y + 1) + 0.1], [x])[0]
        return tf.reduce_sum(tf.sin(y) * x)

    rows = rng.standard_normal((20001, 20)).astype(np.float32)
    graph = running.load(checks.graphs(body, rows)[1])
    results = []
    for threads in (1, 2):
        config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=threads)
        with tf.compat.v1.Session(graph=graph, config=config) as session:
            results.append(session.run("output_0:0", {"input_0:0": rows}))
    np.testing.assert_array_equal(*results)


def test_work_for_another_device_is_left():
    def on_gpu(x):
        with tf.device("GPU:0"):
            return tf.map_fn(lambda row: tf.exp(row) * row + 1, x)

    compiled, summary = tool.optimize(running.graph_of(on_gpu, floats(3)), "--target=hoist")
    assert "fully hoisted" in summary
    assert not checks.count_programs(compiled)


def test_a_body_with_side_effects_is_not_compiled():
    def body(x):
        tf.print(x)
        tf.print(tf.exp(x) * x + 1)
        return x

    summary = checks.graphs(body, floats(3))[2]
    assert "left in a loop" in summary
    assert "  compiled: " not in summary


def test_a_saved_model(tmp_path):
    model = tf.Module()
    model.scale = tf.Variable([1.0, 2.0])

    @tf.function(input_signature=[tf.TensorSpec([None, 2])])
    def serve(x):
        return tf.map_fn(lambda row: tf.nn.softmax(row * model.scale) * row, x)

    model.serve = serve
    tf.saved_model.save(model, tmp_path / "in", signatures=serve)
    paths = [f"--input={tmp_path / 'in'}", f"--output={tmp_path / 'out'}", "--target=hoist"]
    verify = ["--verify", f"--tensorflow={os.path.dirname(tf.__file__)}"]
    assert b"needs --plugin" in tool.run(*paths, *verify).stderr
    done = tool.run(*paths, *verify, f"--plugin={plugin.PATH}")
    assert done.returncode == 0, done.stderr
    assert b"compiled: " in done.stderr
    loaded = tf.saved_model.load(str(tmp_path / "out"))
    for owner in (model, loaded):
        owner.scale.assign([3.0, -1.0])
    rows = floats(2)
    running.assert_same(loaded.serve(rows), serve(rows))


def test_an_unknown_target():
    done = tool.run(*tool.STREAMS, "--target=tpu")
    assert done.returncode == 1
    assert (
        b"the target is one of tensorflow, hoist, gpu, xla, tflite, onnx; not 'tpu'" in done.stderr
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda node: setattr(node.attr["program"], "s", b"\2\0\0\0"), "has the version 2"),
        (lambda node: setattr(node.attr["program"], "s", node.attr["program"].s[:-1]), "cut off"),
        (lambda node: node.attr["Tout"].list.type.append(1), "another number of outputs"),
        (
            lambda node: (node.input.insert(0, "input_0"), node.attr["Tin"].list.type.append(1)),
            "takes 1",
        ),
    ],
)
def test_a_damaged_node_is_an_error(damage, message):
    rows = floats(3)
    _, compiled, _ = checks.graphs(lambda x: tf.exp(x) * x + 1, rows)
    (node,) = (node for node in compiled.node if node.op == "HoistRows")
    del node.attr["_output_shapes"]
    damage(node)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        running.evaluate(compiled, rows)
