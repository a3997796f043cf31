import tensorflow as tf

from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Constant, floats, rows

ops = tf.raw_ops
ITEM = {"element_shape": [2], "element_dtype": tf.float32}
INDEX = rows(2, 0, 1)
INDICES = rows([2, 0], [0, 1], [1, 2])


def listed(x):
    return ops.TensorListFromTensor(tensor=x, element_shape=[2])


def stack(items):
    return ops.TensorListStack(input_handle=items, **ITEM)


def reserve(n):
    return ops.TensorListReserve(num_elements=n, **ITEM)


def put(items, i, item, **attrs):
    return ops.TensorListSetItem(input_handle=items, index=i, item=item, **attrs)


def total(items):
    return tf.reduce_sum(stack(items), 0), ops.TensorListLength(input_handle=items)


def pushed(x, y):
    items = ops.EmptyTensorList(max_num_elements=-1, **ITEM)
    for item in (x, y, x):
        items = ops.TensorListPushBack(input_handle=items, tensor=item)
    items, last = ops.TensorListPopBack(input_handle=items, **ITEM)
    return stack(items), last


def pushed_on_own_length(x, n):
    items = ops.TensorListPushBack(input_handle=reserve(n), tensor=x)
    return total(items), ops.TensorListPopBack(input_handle=items, **ITEM)[1]


def case(covered, function, *inputs, **options):
    name = covered if covered in ("AddN", "ZerosLike") else f"TensorList{covered}"
    return body(name, function, *inputs, covers=(name,), **{"needs": "batch", **options})


CASES = [
    case("FromTensor", lambda x: stack(listed(x)), floats(3, 2), needs="none"),
    case("Stack", lambda x: stack(put(reserve(3), 1, x)), floats(2)),
    case("Reserve", lambda n: total(reserve(n)), INDEX),
    case(
        "GetItem",
        lambda x, i: ops.TensorListGetItem(input_handle=listed(x), index=i, **ITEM),
        floats(3, 2),
        INDEX,
        rejects=[[floats(3, 2), rows(0, 3, 1)]],
    ),
    case(
        "SetItem",
        lambda x, i, y: stack(put(listed(x), i, y)),
        floats(3, 2),
        INDEX,
        floats(2),
        rejects=[[floats(3, 2), rows(0, 3, 1), floats(2)]],
    ),
    case(
        "SetItem",
        lambda i, y: total(put(reserve(1), i, y, resize_if_index_out_of_bounds=True)),
        INDEX,
        floats(2),
    ),
    case(
        "Gather",
        lambda x, i: ops.TensorListGather(input_handle=listed(x), indices=i, **ITEM),
        floats(3, 2),
        INDICES,
    ),
    case(
        "Scatter",
        lambda x, i: total(ops.TensorListScatter(tensor=x, indices=i, element_shape=[2])),
        floats(2, 2),
        INDICES,
    ),
    case(
        "ScatterV2",
        lambda x, i: stack(
            ops.TensorListScatterV2(tensor=x, indices=i, element_shape=[2], num_elements=4)
        ),
        floats(2, 2),
        INDICES,
    ),
    case(
        "ScatterIntoExistingList",
        lambda x, y, i: stack(
            ops.TensorListScatterIntoExistingList(input_handle=listed(x), tensor=y, indices=i)
        ),
        floats(3, 2),
        floats(2, 2),
        INDICES,
    ),
    case("PushBack", pushed, floats(2), floats(2)),
    case("PopBack", pushed_on_own_length, floats(2), Batched(INDEX)),
    case(
        "Resize",
        lambda x, n: total(ops.TensorListResize(input_handle=listed(x), size=n)),
        floats(2, 2),
        rows(3, 0, 1),
    ),
    case(
        "Length", lambda x: ops.TensorListLength(input_handle=listed(x)), floats(3, 2), needs="none"
    ),
    case(
        "ElementShape",
        lambda x: ops.TensorListElementShape(
            input_handle=ops.TensorListFromTensor(tensor=x, element_shape=tf.shape(x)[1:]),
            shape_type=tf.int64,
        ),
        floats(3, 2),
        needs="rank",
    ),
    case(
        "Concat",
        lambda x: ops.TensorListConcat(
            input_handle=listed(x), element_dtype=tf.float32, element_shape=[2]
        ),
        floats(3, 2),
    ),
    case(
        "ConcatV2",
        lambda x, leading: ops.TensorListConcatV2(
            input_handle=listed(x), leading_dims=tf.cast(leading, tf.int64), **ITEM
        ),
        floats(3, 2),
        Constant([]),
    ),
    case("AddN", lambda x, y: stack(tf.add_n([listed(x), listed(y)])), floats(3, 2), floats(3, 2)),
    case("ZerosLike", lambda x: stack(ops.ZerosLike(x=listed(x))), floats(3, 2)),
]
test_case = as_test(CASES)
