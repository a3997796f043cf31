"""Loops over rows that sum, append or scatter."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, scheduling, tool
from tests.support.scheduling import numbers

X = numbers(6, 3)


def over_rows(x, step, first, **options):
    return tf.while_loop(
        lambda i, _: i < tf.shape(x)[0], lambda i, s: (i + 1, step(i, s)), (0, first), **options
    )[1]


def whole(function, *arrays, **options):
    """As a scheduling.Map, whose gradients can be compared."""

    def loop(_, inputs):
        return tf.nest.flatten(function(*inputs))

    return scheduling.Map(None, *arrays, loop=loop, **options)


def appended(x, first, item):
    invariants = (tf.TensorShape([]), tf.TensorShape([None, *first.shape[1:]]))
    return over_rows(
        x, lambda i, s: tf.concat([s, item(x[i])], 0), first, shape_invariants=invariants
    )


@tf.autograph.to_graph
def growing(x):
    results = tf.TensorArray(tf.float32, size=0, dynamic_size=True, element_shape=[3])
    for row in x:
        results = results.write(results.size(), tf.cumsum(row))
    return results.stack()


@tf.autograph.to_graph
def mean_of_positive(x):
    total, count = tf.zeros([3]), 0
    for row in x:
        total += tf.nn.relu(row)
        count += 1
    return total / tf.cast(count + 1, tf.float32)


def stored_and_summed(x):
    def step(i, state):
        y = tf.tanh(x[i])
        return state[0].write(i, y), state[1] + y

    items = tf.TensorArray(tf.float32, tf.shape(x)[0], element_shape=[3])
    items, total = over_rows(x, step, (items, tf.ones([3])))
    return items.stack(), total


def filled_list_read_later(x):
    items = tf.TensorArray(tf.float32, 9, element_shape=[3]).unstack(tf.ones([9, 3]))
    return over_rows(x, lambda i, s: s.write(i, s.read(i) * x[i]), items).gather([8, 0])


@tf.autograph.to_graph
def sum_and_count_if(x):
    total, count = tf.ones([3]), 0
    for row in x:
        if row[0] > 0.5:
            total += tf.sqrt(row[0]) * row
            count += 1
        elif row[1] > 0:
            total -= row
    return total / tf.cast(count + 1, tf.float32)


@tf.autograph.to_graph
def of_neighbours(x):
    total = tf.zeros([3])
    for i in tf.range(1, tf.shape(x)[0]):
        total += x[i] * x[i - 1]
    return total


def up_to_the_last(x):
    return tf.while_loop(
        lambda i, _: i <= tf.shape(x)[0] - 1, lambda i, s: (i + 1, s + tf.sin(x[i])), (2, X[0])
    )


@tf.autograph.to_graph
def flags(x):
    seen, fine, either, both, last = (
        tf.constant(flag) for flag in (False, True, False, True, False)
    )
    for row in x:
        if row[0] > 1:
            seen = True
        if row[1] > 1:
            fine = False
        either = either or tf.reduce_max(row) > 1
        both = both and row[2] < 1
        last = row[0] < -1 or last
    return seen, fine, either, both, last


@tf.autograph.to_graph
def filtered(x):
    kept = tf.ones([1, 3])
    for row in x:
        tf.autograph.experimental.set_loop_options(
            shape_invariants=[(kept, tf.TensorShape([None, 3]))]
        )
        if row[0] > 0:
            kept = tf.concat([kept, tf.sqrt(row[0]) * row[None]], 0)
    return kept


@tf.autograph.to_graph
def kept_in_lists(x):
    rows, sums = (
        tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=s) for s in ([3], [])
    )
    count = 0
    for row in x:
        if row[0] > 0:
            rows = rows.write(rows.size(), tf.sqrt(row[0]) * row)
            if row[1] < 0.5:
                sums = sums.write(count, tf.reduce_sum(row))
                count += 1
    return rows.stack(), sums.stack(), count


@tf.autograph.to_graph
def joined_lists(x):
    own = tf.TensorArray(tf.float32, tf.shape(x)[0], infer_shape=False, element_shape=[None])
    alike = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[3])
    for i in tf.range(tf.shape(x)[0]):
        own = own.write(i, tf.exp(x[i][x[i] > 0]))
        alike = alike.write(i, tf.sin(x[i]))
    return own.concat(), alike.concat()


@tf.autograph.to_graph
def best_rows(x):
    first, first_at, last, last_at, row_of_last = -9.0, -1, 9.0, -1, tf.zeros([3])
    keys = tf.round(x[:, 0]) + x[:, 0] - tf.stop_gradient(x[:, 0])
    for i in tf.range(tf.shape(x)[0]):
        if keys[i] > first:
            first, first_at = keys[i], i
        row = x[i]
        if last >= tf.round(row[1]):
            last, last_at, row_of_last = tf.round(row[1]), i, 2 * row
    return first, first_at, last, last_at, row_of_last


def best_of_each_column(x):
    def step(i, state):
        rival = tf.round(x[i]) + x[i] - tf.stop_gradient(x[i])
        lower, higher = rival < state[0], rival >= state[2]
        return (
            tf.where(lower, rival, state[0]),
            tf.where(lower, i, state[1]),
            tf.where(higher, rival, state[2]),
            tf.where(higher, tf.sin(x[i]), state[3]),
        )

    return over_rows(x, step, (tf.zeros([3]), tf.fill([3], -1), tf.zeros([3]), tf.ones([3])))


@tf.autograph.to_graph
def last_rows(x):
    total, loss, at, kept = 0.0, 7.0, -1, tf.ones([3])
    for i in tf.range(tf.shape(x)[0]):
        row = x[i]
        loss = tf.reduce_mean(row**2)
        total += loss
        if row[0] > 0:
            at, kept = i, -row
    return total, loss, at, kept


@tf.autograph.to_graph
def changes(x):
    results = tf.TensorArray(tf.float32, tf.shape(x)[0], element_shape=[3])
    previous, before, is_first = tf.ones([3]), 0.5, True
    for i in tf.range(tf.shape(x)[0]):
        row = x[i]
        change = tf.where(is_first, 9.0, before) * tf.abs(row - previous)
        results = results.write(i, change)
        previous, before, is_first = row, tf.reduce_sum(row), False
    return results.stack(), previous


@tf.autograph.to_graph
def over_rows_and_items(x):
    total, largest = 1.0, -9.0
    for i in tf.range(tf.shape(x)[0]):
        for j in tf.range(3):
            total += tf.sin(x[i, j]) * tf.cast(j, tf.float32)
            largest = tf.maximum(largest, x[i, j])
    return total, largest


def counting(first, goes_on, step):
    def function(x):
        rows = tf.shape(x)[0]
        return tf.while_loop(
            lambda i, _: goes_on(i, rows),
            lambda i, s: (i + step, s + x[i] * tf.cast(i, tf.float32)),
            (first(rows), X[0]),
        )

    return function


@tf.autograph.to_graph
def differences(x):
    results = tf.TensorArray(tf.float32, tf.maximum(tf.shape(x)[0] - 1, 0), element_shape=[3])
    for i in tf.range(1, tf.maximum(tf.shape(x)[0], 1)):
        results = results.write(i - 1, x[i] - x[i - 1])
    return results.stack()


def columns(x):
    return over_rows(
        x,
        lambda i, s: tf.concat([s, tf.stack([x[i], tf.sin(x[i])], 1)], -1),
        tf.ones([3, 1]),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([3, None])),
    )


LOOPS = {
    "kept_in_lists": kept_in_lists,
    "joined_lists": joined_lists,
    "best_rows": best_rows,
    "best_of_each_column": best_of_each_column,
    "last_rows": last_rows,
    "changes": changes,
    "product_of_previous_rows": lambda x: over_rows(
        x, lambda i, s: (s[1] * s[0], x[i]), (X[0], X[1])
    ),
    "best_by_where": lambda x: over_rows(x, lambda i, s: tf.where(x[i, 0] < s, x[i, 0], s), 0.0),
    "every_other": counting(lambda _: 1, lambda i, rows: i < rows, 2),
    "in_fours": counting(lambda _: 0, lambda i, rows: i + 1 <= rows, 4),
    "backwards": counting(lambda rows: rows - 1, lambda i, _: i >= 0, -1),
    "backwards_in_threes": counting(lambda rows: rows - 1, lambda i, _: i > 0, -3),
    "differences": differences,
    "columns": columns,
    "histogram": lambda x: over_rows(
        x, lambda i, s: tf.tensor_scatter_nd_add(s, [[tf.argmax(x[i])]], [x[i, 0]]), tf.ones([3])
    ),
    "flags": flags,
    "fold_from_the_first": lambda x: tf.foldl(tf.multiply, tf.concat([X[:1], x], 0)),
    "flag_by_where": lambda x: over_rows(x, lambda i, s: tf.where(x[i, 0] > 1, False, s), True),
    "filtered": filtered,
    "own_lengths": lambda x: appended(x, tf.ones([2]), lambda row: tf.exp(row[row > 0])),
    "sum_and_count_if": sum_and_count_if,
    "largest_where": lambda x: over_rows(
        x, lambda i, s: tf.where(x[i] < 0.5, tf.maximum(s, x[i]), s), tf.fill([3], -9.0)
    ),
    "from_the_second": of_neighbours,
    "up_to_the_last": up_to_the_last,
    "sum": lambda x: over_rows(x, lambda i, s: s + tf.sin(x[i]), tf.ones([3])),
    "chain": lambda x: over_rows(x, lambda i, s: 2 + (x[i, 0] + s) - tf.norm(x[i]), 0.5),
    "difference": lambda x: over_rows(x, lambda i, s: s - x[i], tf.ones([2, 3])),
    "product": lambda x: over_rows(x, lambda i, s: s * tf.nn.relu(x[i]), tf.ones([3])),
    "first_largest": lambda x: over_rows(
        x, lambda i, s: tf.maximum(s, x[i] - tf.stop_gradient(x[i]) + 1), tf.zeros([3])
    ),
    "last_smallest": lambda x: over_rows(
        x, lambda i, s: tf.minimum(x[i, 0] - tf.stop_gradient(x[i, 0]), s), tf.ones([2])
    ),
    "any": lambda x: over_rows(x, lambda i, s: s | (x[i] > 1), tf.zeros([3], tf.bool)),
    "all": lambda x: over_rows(x, lambda i, s: s & (x[i, 0] > -2), True),
    "count": lambda x: over_rows(x, lambda i, s: s + tf.cast(x[i, 0] > 0, tf.int32), 7),
    "outer_products": lambda x: over_rows(
        x, lambda i, s: s + tf.tile(x[i], [9])[:, None] * x[i], tf.zeros([27, 3])
    ),
    "products": lambda x: over_rows(
        x, lambda i, s: s + tf.tile(x[i], [20])[None] @ numbers(60, 2), tf.zeros([1, 2])
    ),
    "concat": lambda x: appended(x, tf.ones([1, 3]), lambda row: tf.stack([row, -row])),
    "growing": growing,
    "mean_of_positive": mean_of_positive,
    "scatter": lambda x: over_rows(
        x, lambda i, s: tf.tensor_scatter_nd_update(s, [[i]], [tf.sort(x[i])]), tf.ones([8, 3])
    ),
    "stored_and_summed": stored_and_summed,
    "filled_list_read_later": filled_list_read_later,
    "no_back_prop": lambda x: x * tf.compat.v1.map_fn(tf.sin, x, back_prop=False),
    "one_sum_in_another_loop": lambda x: (lambda total: tf.map_fn(lambda row: row / total, x))(
        over_rows(x, lambda i, s: s + tf.abs(x[i]), tf.ones([3]))
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_no_loop_remains(name):
    work = whole(LOOPS[name], X)
    assert tool.count_loops(work.rewritten) == 0, work.summary
    for rows in (6, 5, 1):
        work.assert_agrees(X[:rows], gradients=work.has_gradients(X[:rows]))
    work.assert_agrees(X[:0], gradients=False)


@pytest.mark.parametrize(
    "name", ["first_largest", "last_smallest", "product", "best_rows", "best_of_each_column"]
)
def test_nan_is_kept(name):
    x = X.copy()
    x[2] = np.nan
    whole(LOOPS[name], X).assert_agrees(x, gradients=False)


def test_an_inner_loop_goes_on_with_the_sum():
    work = whole(over_rows_and_items, X)
    assert work.summary.startswith("StatelessWhile 'while': fully hoisted")
    for rows in (6, 1):
        work.assert_agrees(X[:rows])
    work.assert_agrees(X[:0], gradients=False)


def test_nothing_beats_a_nan():
    def smallest(x):
        return over_rows(x, lambda i, s: tf.where(x[i, 0] <= s, x[i, 0], s), np.float32("nan"))

    whole(smallest, X).assert_agrees(X, gradients=False)


def test_a_sum_that_nothing_consumes_can_still_be_fetched():
    with tf.Graph().as_default() as graph:
        items, total = stored_and_summed(running.placeholder(X, name="x"))
    rewritten, _ = tool.optimize(graph.as_graph_def())
    assert tool.count_loops(rewritten) == 0
    with running.session(running.load(rewritten)) as session:
        stack, sum_ = session.run([items.name, total.name], {"x:0": X})
    running.assert_same(sum_, 1 + stack.sum(0))


def test_sizes_need_not_be_known():
    work = whole(
        lambda x: over_rows(x, lambda i, s: s + x[i] ** 2, tf.reduce_sum(x, 0)), X, shapes="rank"
    )
    assert tool.count_loops(work.rewritten) == 0, work.summary
    work.assert_agrees(X)
    work.assert_agrees(X[:0], gradients=False)


def under_a_condition(then, first):
    def step(x, i, s):
        return tf.cond(x[i, 0] > 0, lambda: then(s, x[i]), lambda: s)

    return lambda x: over_rows(x, lambda i, s: step(x, i, s), first)


def unless_found(x):
    """Once the flag is set, no index is looked up."""

    def step(i, found):
        row = x[i]
        return tf.cond(found, lambda: found, lambda: tf.gather(row, 7 * i) < 99)

    return over_rows(x, step, False)


def records(x):
    """How often the best so far changes depends on the order."""

    def step(i, s):
        return tf.cond(x[i, 0] > s[0], lambda: (x[i, 0], s[1] + 1), lambda: s)

    return over_rows(x, step, (-9.0, 0))


def places_in_a_list(x):
    def step(i, items):
        at = items.size()
        return tf.cond(x[i, 0] > 0, lambda: items.write(at, at), lambda: items)

    return over_rows(x, step, tf.TensorArray(tf.int32, 0, True, element_shape=[])).stack()


WITH_STATE = {
    "records": records,
    "another_is_kept": lambda x: over_rows(x, lambda i, s: tf.where(x[i, 0] > s, x[i, 1], s), -9.0),
    "places_in_a_list": places_in_a_list,
    "total_is_read": under_a_condition(lambda s, row: (s[0] + row[0], s[1] + s[0]), (0.0, 0.0)),
    "two_reductions": under_a_condition(lambda s, row: (s + row[0]) * row[1], 1.0),
    # The next two look up their row only under the condition.
    "last_value": under_a_condition(lambda s, row: row[1], 0.0),
    "last_flag": under_a_condition(lambda s, row: row[1] > 0, False),
    "last_is_read": under_a_condition(lambda s, row: (row[0], s[1] + s[0]), (0.0, 0.0)),
    "inner_loop_reads_total": lambda x: over_rows(
        x,
        lambda i, s: tf.while_loop(lambda t: t < 3, lambda t: [t + tf.abs(x[i, 0]) + 1], [s])[0],
        0.0,
    ),
    "set_and_cleared": under_a_condition(
        lambda s, row: tf.where(row[1] > 0, True, s) & (row[2] > 0), False
    ),
    "total_decides": lambda x: over_rows(
        x, lambda i, s: tf.cond(s < 1, lambda: s + x[i, 0], lambda: s), 0.0
    ),
    "unless_found": unless_found,
}


@pytest.mark.parametrize("name", WITH_STATE)
def test_a_condition_hides_no_state(name):
    original = running.graph_of(WITH_STATE[name], X)
    rewritten, summary = tool.optimize(original)
    assert "carries state" in summary
    running.assert_agree(original, rewritten, X)


KEPT = {
    "carries state": lambda x: over_rows(x, lambda i, s: s + s * x[i], tf.ones([3])),
    "carries state from": lambda x: over_rows(x, lambda i, s: x[i] - s, tf.ones([3])),
    "does not work on rows": lambda x: over_rows(x, lambda i, s: s + tf.cast(i, tf.float32), 0.0),
    "far more memory": lambda x: over_rows(
        x, lambda i, s: s + tf.sin(np.arange(999, dtype=np.float32) * x[i, 0]), tf.zeros([999])
    ),
    "may differ in shape": lambda x: appended(
        x, tf.zeros([0, 1]), lambda row: row[None, : tf.argmax(row)]
    ),
}


@pytest.mark.parametrize("reason", KEPT)
def test_other_loops_stay(reason):
    original = running.graph_of(KEPT[reason], X)
    rewritten, summary = tool.optimize(original)
    assert reason in summary
    assert rewritten.library == original.library
