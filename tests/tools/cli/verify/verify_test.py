import os
import re

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats, rows

X = floats(2)
TENSORFLOW = f"--tensorflow={os.path.dirname(tf.__file__)}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def verify(function, *arrays, flags=(), **options):
    with open("in.pb", "wb") as file:
        file.write(running.graph_of(function, *arrays, **options).SerializeToString())
    done = tool.run("--input=in.pb", "--output=out.pb", "--verify", TENSORFLOW, *flags)
    assert os.path.exists("out.pb") == (done.returncode == 0)
    return done.returncode, done.stderr.decode()


def mapped(body, dtype=None):
    return lambda x: tf.map_fn(body, x, fn_output_signature=dtype)


def test_generated_inputs():
    status, log = verify(mapped(tf.sin), X, in_function=False)
    assert status == 0, log
    assert float(re.search(r"largest difference (\S+), speed-up [\d.]+x", log)[1]) < 1e-6


def test_a_difference_is_found():
    """A fixed seed gives the same numbers in each new session, but other ones in a batch."""

    def noise(rows):
        return tf.map_fn(lambda x: x + tf.random.uniform([2], seed=1), rows, parallel_iterations=1)

    status, log = verify(noise, X, flags=["--batch_seeded_random"])
    assert status == 3
    assert "'output_0:0' differs" in log


def test_random_results_are_not_compared():
    status, log = verify(mapped(lambda x: x + tf.random.uniform([2])), X)
    assert status == 0
    assert "changes from run to run" in log


def test_fed_inputs():
    """Only the fed values pass the checks, and only in their order."""
    table, words = (
        np.float32([[1, 2], [3, 4], [5, 6]]),
        rows("a", "long enough to lie on the heap", ""),
    )

    def function(x, s):
        with tf.control_dependencies(
            [tf.debugging.assert_equal(x, table), tf.debugging.assert_equal(s, words)]
        ):
            return mapped(tf.sin)(x), mapped(tf.strings.upper)(s)

    assert "the original does not run" in verify(function, table, words)[1]
    np.save("x.npy", np.asfortranarray(table))
    np.save("s.npy", words.astype("S"))
    status, log = verify(
        function, table, words, flags=["--feed", "input_0=x.npy", "--feed=input_1:0=s.npy"]
    )
    assert status == 0, log


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--feed=input_0=doubles.npy"], "DT_DOUBLE[3,2], but it takes DT_FLOAT[?,2]"),
        (["--feed=nope=doubles.npy"], "'nope', which is no input"),
        (["--feed=input_0=short.npy"], "does not match its shape"),
        (["--feed=input_0=in.pb"], "numpy.save()"),
        (["--feed=input_0=missing.npy"], "cannot read missing.npy"),
        (["--feed=input_0"], "name=file.npy"),
        (["--tensorflow=missing.so"], "Give --tensorflow the path"),
    ],
)
def test_bad_flags(folder, flags, message):
    np.save("doubles.npy", X.astype(np.float64))
    (folder / "short.npy").write_bytes((folder / "doubles.npy").read_bytes()[:-1])
    status, log = verify(mapped(tf.sin), X, flags=flags)
    assert status == 1
    assert message in log


def test_saved_model():
    model = tf.Module()
    model.w = tf.Variable([1.0, 2.0])
    model.serve = tf.function(
        mapped(lambda x: x * model.w), input_signature=[tf.TensorSpec([None, 2], name="x")]
    )
    tf.saved_model.save(model, "in", model.serve)
    np.save("x.npy", X)
    done = tool.run("--input=in", "--output=out", "--verify", TENSORFLOW, "--feed=x=x.npy")
    assert done.returncode == 0, done.stderr
    assert b"Ran the signature 'serving_default': largest difference 0," in done.stderr
