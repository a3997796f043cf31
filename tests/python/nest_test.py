"""hoist.nest against tf.nest."""

import collections
import collections.abc
import dataclasses
import gc
import sys
import weakref

import attr
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from hoist import nest

Pair = collections.namedtuple("Pair", "a b")
SamePair = collections.namedtuple("Pair", "a b")
OtherPair = collections.namedtuple("OtherPair", "a b")


@attr.s
class Point:
    x = attr.ib()
    y = attr.ib()


class Frozen(collections.abc.Mapping):
    def __init__(self, items):
        self._items = dict(items)

    def __getitem__(self, key):
        return self._items[key]

    def __iter__(self):
        return iter(self._items)

    def __len__(self):
        return len(self._items)

    def __repr__(self):
        return f"Frozen({self._items})"


class OwnList(list):
    def __repr__(self):
        return f"OwnList({list(self)})"


@dataclasses.dataclass
class Masked:
    mask: bool
    value: object

    def __tf_flatten__(self):
        return self.mask, (self.value,)

    @classmethod
    def __tf_unflatten__(cls, mask, children):
        return cls(mask, *children)


def containers(items):
    lists = st.lists(items, max_size=3)
    dicts = st.dictionaries(st.sampled_from("cab"), items)
    return st.one_of(
        *(
            lists.map(kind)
            for kind in (list, tuple, OwnList, collections.deque, collections.UserList)
        ),
        *(
            dicts.map(kind)
            for kind in (dict, collections.OrderedDict, Frozen, collections.UserDict)
        ),
        dicts.map(lambda d: collections.defaultdict(list, d)),
        dicts.map(dict.values),
        *(st.builds(kind, items, items) for kind in (Pair, SamePair, OtherPair, Point)),
        st.builds(Masked, st.just(True), items),
    )


LEAVES = st.sampled_from([0, 1.5, None, "text", b"bytes", frozenset({1}), {2}, range(2)])
STRUCTURES = st.recursive(LEAVES, containers, max_leaves=6)
thoroughly = settings(max_examples=600, deadline=None, derandomize=True, database=None)


def assert_agree(name, *arguments, **options):
    """The text of a structure shows its types and the order of its keys."""
    outcomes = []
    for module in (nest, tf.nest):
        try:
            outcomes.append(repr(getattr(module, name)(*arguments, **options)))
        except (TypeError, ValueError) as error:
            outcomes.append(type(error))
    assert outcomes[0] == outcomes[1]


@thoroughly
@given(STRUCTURES, st.sampled_from([0, 0, 1, -1]))
def test_one_structure(structure, surplus):
    assert_agree("flatten", structure)
    assert_agree("is_nested", structure)
    assert nest.is_mapping(structure) == tf.__internal__.nest.is_mapping(structure)
    assert_agree("pack_sequence_as", structure, list(range(len(nest.flatten(structure)) + surplus)))
    assert_agree("map_structure", str, structure)


@thoroughly
@given(*[st.recursive(st.just(0), containers, max_leaves=3)] * 2, st.booleans())
def test_two_structures(a, b, check_types):
    assert_agree("assert_same_structure", a, b, check_types)
    assert_agree("map_structure", max, a, b, check_types=check_types)


def test_bad_arguments():
    assert_agree("flatten", {1: 0, "a": 0})
    assert_agree("pack_sequence_as", [0, 0], "ab")
    assert_agree("map_structure", None, [0])
    assert_agree("map_structure", str)
    assert_agree("map_structure", str, [0], colour=True)


def test_the_containers_of_a_module():
    module = tf.Module()
    module.values = [{"b": 1, "a": (2, Pair(3, 4))}]
    assert nest.flatten(module.values) == [2, 3, 4, 1]
    assert nest.map_structure(lambda x: -x, module.values) == [{"b": -1, "a": (-2, Pair(-3, -4))}]


def test_register_type():
    @dataclasses.dataclass
    class Tagged:
        tag: str
        items: list

    value = Tagged("t", [1, {"a": 2}])
    assert not nest.is_nested(value)
    nest.register_type(Tagged, lambda x: (x.items, x.tag), Tagged)
    assert nest.map_structure(lambda x: x * 2, value) == Tagged("t", [2, {"a": 4}])
    with pytest.raises(ValueError, match="already"):
        nest.register_type(Tagged, len, len)


def test_a_structure_that_contains_itself():
    cycle = [0]
    cycle.append({"again": cycle})
    for call in (
        nest.flatten,
        lambda x: nest.assert_same_structure(x, x),
        lambda x: nest.pack_sequence_as(x, range(10**5)),
    ):
        with pytest.raises(RecursionError):
            call(cycle)


def test_classes_come_and_go():
    """New classes get the addresses of collected ones."""
    for i in range(3000):
        kind = type("Passing", (list,) if i % 3 else (), {})
        assert nest.is_nested(kind()) == bool(i % 3)
        gone = weakref.ref(kind)
        del kind
        gc.collect(1)
    gc.collect()
    assert gone() is None


def test_no_reference_leaks():
    leaf, key = object(), "".join(["ke", "y"])
    structure = [leaf, {key: (leaf,)}, Pair(leaf, Frozen({key: leaf})), Point(leaf, leaf)]
    watched = [leaf, key, structure, *structure]
    before = list(map(sys.getrefcount, watched))
    for _ in range(100):
        nest.map_structure(lambda x, _: x, structure, structure)
        with pytest.raises(ValueError, match="6 leaves"):
            nest.pack_sequence_as(structure, [leaf] * 4)
    gc.collect()
    assert list(map(sys.getrefcount, watched)) == before


class Marked(tf.experimental.ExtensionType):
    values: tf.RaggedTensor
    mask: tf.Tensor


def composites():
    ragged = tf.ragged.constant([[[1.0], []], [[2.0, 3.0]]])
    sparse = tf.sparse.from_dense([[0, 1], [2, 0]])
    return [
        ragged,
        ragged[0],
        sparse,
        tf.IndexedSlices(tf.ones([1, 2]), tf.constant([3])),
        Marked(ragged, tf.constant([True, False])),
        tf.type_spec_from_value(ragged),
        tf.type_spec_from_value(sparse),
        tf.TensorSpec([2]),
        tf.Variable(1.0),
        tf.constant(2),
    ]


def test_composites_are_expanded_on_request():
    structure = {"b": composites(), "a": (None, 1)}
    assert len(nest.flatten(structure)) == len(composites()) + 2
    leaves = nest.flatten(structure, expand_composites=True)
    assert repr(leaves) == repr(tf.nest.flatten(structure, expand_composites=True))

    values = [x for x in composites() if not isinstance(x, tf.TypeSpec)]
    for ours in (
        nest.pack_sequence_as(values, nest.flatten(values, True), expand_composites=True),
        nest.map_structure(lambda x: x, values, expand_composites=True),
    ):
        assert list(map(type, ours)) == list(map(type, values))
        assert repr(nest.flatten(ours, True)) == repr(tf.nest.flatten(values, True))


def test_composites_are_compared_by_their_specs():
    def agrees(module, a, b):
        try:
            module.assert_same_structure([a], [b], expand_composites=True)
        except (TypeError, ValueError):
            return False
        return True

    pairs = [(a, b) for a in composites() for b in composites()]
    assert [agrees(nest, *pair) for pair in pairs] == [agrees(tf.nest, *pair) for pair in pairs]
