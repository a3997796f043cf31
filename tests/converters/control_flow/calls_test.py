import numpy as np
import tensorflow as tf
from google.protobuf import text_format

from tests.support import running, tool
from tests.support.differential import as_test, body
from tests.support.inputs import Batched, floats, rows


@tf.function(experimental_attributes={"_noinline": True})
def opaque(a, b):
    return a * b, b + 1


@tf.function(experimental_attributes={"_noinline": True})
def checked(x):
    return tf.debugging.check_numerics(x, "")


@tf.function(jit_compile=True)
def compiled(x):
    return x + 1


CASES = [
    body("inlined", lambda a, b: tf.function(lambda x, y: (x * y, y))(a, b), floats(2), floats(2)),
    body(
        "opaque",
        lambda a, b: opaque(*opaque(a, b)),
        floats(2),
        floats(2),
        covers=("PartitionedCall",),
    ),
    body(
        "checked",
        checked,
        floats(2),
        covers=("StatefulPartitionedCall",),
        rejects=[[floats(2) * np.nan]],
        gradients=False,
    ),
    body("checked_with_gradient", checked, floats(2), form="map_fn"),
    body("compiled", lambda x: compiled(x * 2), floats(2), stays="XLA"),
    body(
        "nested_map",
        lambda m, v: running.map_defun(lambda row: tf.reduce_sum(row * v), [m]),
        floats(2, 3),
        floats(3),
        covers=("MapDefun",),
        needs="batch",
        gradients=False,
    ),
    body(
        "nested_map_fn",
        lambda m, v: tf.map_fn(lambda row: row * v, m),
        floats(2, 3),
        floats(3),
        needs="batch",
    ),
    body(
        "eager_const", lambda x: internal_copy(x), Batched(rows(1, 2, 3)), covers=("_EagerConst",)
    ),
]


def internal_copy(x):
    attrs = {"T": tf.compat.v1.AttrValue(type=x.dtype.as_datatype_enum)}
    return x.graph.create_op("_EagerConst", [x], [x.dtype], name="copy", attrs=attrs).outputs[0]


test_case = as_test(CASES)

GRAPH = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
node {
  name: "map" op: "MapDefun" input: "x"
  attr { key: "Targuments" value { list { type: DT_INT32 } } }
  attr { key: "output_types" value { list { type: DT_INT32 } } }
  attr { key: "output_shapes" value { list { shape {} } } }
  attr { key: "f" value { func { name: "body" } } }
}
library {
  function {
    signature {
      name: "body" input_arg { name: "x" type: DT_INT32 } output_arg { name: "y" type: DT_INT32 }
    }
    node_def { name: "call" op: "twice" input: "x" attr { key: "T" value { type: DT_INT32 } } }
    ret { key: "y" value: "call:y:0" }
  }
  function {
    signature {
      name: "twice" input_arg { name: "x" type_attr: "T" } output_arg { name: "y" type_attr: "T" }
      attr { name: "T" type: "type" }
    }
    node_def { name: "sum" op: "%s" input: "x" %s attr { key: "T" value { placeholder: "T" } } }
    ret { key: "y" value: "sum:%s:0" }
  }
}
"""


def parsed(*parts):
    return text_format.Parse(GRAPH % parts, tf.compat.v1.GraphDef())


def test_direct_call_with_a_type_attr():
    rewritten, _ = tool.optimize(parsed("AddV2", 'input: "x"', "z"), "--strict")
    with running.session(running.load(rewritten)) as session:
        assert list(session.run("map:0", {"x:0": [1, 5]})) == [2, 10]


def test_recursion_stays_in_the_loop():
    original = parsed("twice", "", "y")
    rewritten, summary = tool.optimize(original)
    assert "recursive" in summary
    assert rewritten == original
