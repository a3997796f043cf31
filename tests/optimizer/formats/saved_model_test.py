import os

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

X = floats(3)


@tf.custom_gradient
def clipped(x):
    return tf.identity(x), lambda upstream: tf.clip_by_norm(upstream, 0.1)


class Model(tf.Module):
    def __init__(self, vocabulary):
        self.w = tf.Variable(floats(2))
        whole, number = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER
        lines = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, whole, tf.int64, number)
        self.table = tf.lookup.StaticHashTable(lines, -1)

    @tf.function(input_signature=[tf.TensorSpec([None, 3], name="x")])
    def serve(self, x):
        return tf.map_fn(lambda row: tf.tanh(row[None] @ self.w)[0], x)

    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def custom(self, x):
        return tf.map_fn(lambda row: tf.sin(clipped(row[None] @ self.w))[0], x)

    @tf.function(input_signature=[tf.TensorSpec([None, 3])])
    def stays(self, x):
        return tf.map_fn(tf.io.serialize_tensor, x, fn_output_signature=tf.string)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def look_up(self, words):
        return tf.map_fn(self.table.lookup, words, fn_output_signature=tf.int64)


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def optimize(source, target, *flags):
    return tool.run(f"--input={source}", f"--output={target}", *flags)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    (folder / "words.txt").write_text("a\nb\n")
    model = Model(folder / "words.txt")
    options = tf.saved_model.SaveOptions(save_debug_info=True)
    tf.saved_model.save(model, folder / "model", model.serve, options)
    return folder / "model"


def test_keeps_files_results_and_gradients(source, tmp_path):
    before = snapshot(source)
    done = optimize(f"{source}/", f"{tmp_path}/out/")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(b"fully hoisted") == 3
    assert snapshot(source) == before
    after = snapshot(tmp_path / "out")
    assert {str(p) for p in before if after.get(p) != before[p]} == {
        "saved_model.pb",
        "fingerprint.pb",
    }
    assert not (tmp_path / "out/fingerprint.pb").exists()

    def observe(folder):
        model, x = tf.saved_model.load(folder), tf.constant(X)
        seen = [model.look_up(["b", "c"]), *model.signatures["serving_default"](x=x).values()]
        for function in (model.serve, model.custom):
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = function(x)
            seen += [y, *tape.gradient(y, [x, model.w])]
        return seen

    for got, want in zip(observe(tmp_path / "out"), observe(source), strict=True):
        running.assert_same(got, want)


CUSTOM = {
    "saves_tensors": lambda x, w: tf.nn.silu(x * w),
    "in_a_call": lambda x, w: tf.function(tf.nn.silu)(x * w),
    "of_a_shared_value": lambda x, w: x * clipped(w * 1),
    "in_a_branch": lambda x, w: tf.cond(x[0] > 0, lambda: clipped(x * 9), lambda: x) * w,
}


@pytest.mark.parametrize("flags", [[], ["--max_batch=2"]])
@pytest.mark.parametrize("name", CUSTOM)
def test_custom_gradients_are_batched(name, flags, tmp_path):
    def observe(function, w):
        with tf.GradientTape() as tape:
            tape.watch(x := tf.constant(X))
            y = function(x)
            loss = tf.reduce_sum(y * y)
        return [y, *map(tf.convert_to_tensor, tape.gradient(loss, [x, w]))]

    def body(row):
        return CUSTOM[name](row, model.w)

    model = tf.Module()
    model.w = tf.Variable([0.5, -1, 2])
    model.f = tf.function(
        lambda x: clipped(tf.map_fn(body, x)), input_signature=[tf.TensorSpec([None, 3])]
    )
    tf.saved_model.save(model, tmp_path / "in")
    for source, target in [("in", "out"), ("out", "again")]:
        done = optimize(tmp_path / source, tmp_path / target, *flags)
        assert done.returncode == 0, done.stderr
        assert source != "in" or b"left" not in done.stderr, done.stderr
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "out")
    assert b"_hoist_backward" not in (tmp_path / "out/saved_model.pb").read_bytes()
    loaded = tf.saved_model.load(tmp_path / "out")
    expected = observe(lambda x: clipped(tf.stack(list(map(body, x)))), model.w)
    for got, want in zip(observe(loaded.f, loaded.w), expected, strict=True):
        running.assert_same(got, want)


def test_replaces_a_folder_only_on_request(source, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/saved_model.pbtxt").write_text("# kept")
    done = optimize(source, tmp_path / "out")
    assert (done.returncode, b"--overwrite" in done.stderr) == (1, True)
    assert optimize(source, tmp_path / "out", "--overwrite", "--strict").returncode == 2
    assert os.listdir(tmp_path / "out") == ["saved_model.pbtxt"]
    assert optimize(source, tmp_path / "out", "--overwrite").returncode == 0
    assert not (tmp_path / "out/saved_model.pbtxt").exists()
    assert os.listdir(tmp_path) == ["out"]


def test_refuses_folders_that_overlap(source):
    before = snapshot(source.parent)
    for target in (source / "variables/out", source.parent):
        assert b"inside the other" in optimize(source, target, "--overwrite").stderr
    assert snapshot(source.parent) == before


def test_links_are_copied_as_their_content(tmp_path):
    tf.saved_model.save(tf.Module(), tmp_path / "in")
    (tmp_path / "outside").write_text("text")
    (tmp_path / "in/assets/link").symlink_to(tmp_path / "outside")
    assert optimize(tmp_path / "in", tmp_path / "out").returncode == 0
    assert not (tmp_path / "out/assets/link").is_symlink()
    assert (tmp_path / "out/assets/link").read_text() == "text"
    (tmp_path / "in/assets/circle").symlink_to(tmp_path)
    assert b"links to a folder" in optimize(tmp_path / "in", tmp_path / "other").stderr
    assert not (tmp_path / "other").exists()


def test_a_folder_without_a_model(tmp_path):
    (tmp_path / "in").mkdir()
    assert b"no saved_model.pb" in optimize(tmp_path / "in", tmp_path / "out").stderr


def test_keras_model_with_a_map_layer(tmp_path):
    class Mapped(keras.layers.Layer):
        def call(self, x):
            return tf.map_fn(lambda row: row / tf.norm(row), x)

    model = keras.Sequential([keras.Input([3]), keras.layers.Dense(4), Mapped()])
    model.export(tmp_path / "in", verbose=False)
    assert optimize(tmp_path / "in", tmp_path / "out", "--strict").returncode == 0
    loaded = tf.saved_model.load(tmp_path / "out")
    running.assert_same(loaded.serve(X), model(X))


@pytest.mark.parametrize("as_text", [False, True])
def test_version_1_model(tmp_path, as_text):
    v1 = tf.compat.v1.saved_model
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        w, x = tf.Variable([1.0, 2, 3]), running.placeholder(X)
        y = tf.map_fn(lambda row: row * w, x)
        session.run(w.initializer)
        builder = v1.Builder(str(tmp_path / "in"))
        builder.add_meta_graph_and_variables(
            session, ["serve"], {"serving_default": v1.predict_signature_def({"x": x}, {"y": y})}
        )
        builder.save(as_text)
    assert optimize(tmp_path / "in", tmp_path / "out", "--strict").returncode == 0
    model = tf.saved_model.load(tmp_path / "out")
    running.assert_same(
        model.signatures["serving_default"](x=tf.constant(X))["y"], X * np.float32([1, 2, 3])
    )
