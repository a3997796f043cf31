"""Building a dataset again inside a trace, which then refers to its arrays and copies none.

This reads the private attributes of TensorFlow's stages.
"""

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

_MAP = ("use_inter_op_parallelism", "preserve_cardinality")
# For each class its op, and the arguments that it keeps under the same names.
_STAGES = {
    "_BatchDataset": ("BatchDatasetV2", "batch_size", "drop_remainder"),
    "CacheDataset": ("CacheDatasetV2", "filename"),
    "_FilterDataset": ("FilterDataset",),
    "_MapDataset": ("MapDataset", *_MAP),
    "_OptionsDataset": ("OptionsDataset",),
    "_ParallelBatchDataset": (
        "ParallelBatchDataset",
        *("batch_size", "num_parallel_calls", "drop_remainder", "deterministic"),
    ),
    "_ParallelMapDataset": ("ParallelMapDatasetV2", "num_parallel_calls", "deterministic", *_MAP),
    "_PrefetchDataset": ("PrefetchDataset", "buffer_size"),
    "_RangeDataset": ("RangeDataset", "start", "stop", "step"),
    "_RepeatDataset": ("RepeatDataset", "count"),
    "_ShardDataset": ("ShardDataset", "num_shards", "index"),
    "_ShuffleDataset": (
        "ShuffleDatasetV3",
        *("buffer_size", "seed", "seed2", "reshuffle_each_iteration"),
    ),
    "_SkipDataset": ("SkipDataset", "count"),
    "_TakeDataset": ("TakeDataset", "count"),
    "_ZipDataset": ("ZipDataset",),
}


def stages(dataset: Any) -> Iterator[Any]:
    yield dataset
    for before in dataset._inputs():
        yield from stages(before)


def functions(dataset: Any) -> list[Any]:
    """The concrete functions of all its stages."""
    return [f.function for stage in stages(dataset) for f in stage._functions()]


def arrays(dataset: Any) -> list[Any]:
    """The tensors that it holds."""
    held = [x for stage in stages(dataset) for x in getattr(stage, "_tensors", [])]
    return held + [x for function in functions(dataset) for x in function.captured_inputs]


def _constant(value: Any) -> Any:
    """The optimizer would not know the value of a captured tensor."""
    return tf.constant(value.numpy(), value.dtype) if tf.is_tensor(value) else value


def _further_arguments(op: str, stage: Any) -> dict[str, Any]:
    if op == "CacheDatasetV2":
        return {"cache": tf.raw_ops.DummyMemoryCache()}
    if op == "ShuffleDatasetV3":
        return {"seed_generator": tf.raw_ops.DummySeedGenerator()}
    if op == "OptionsDataset":
        return {"serialized_options": stage._options_attr._to_proto().SerializeToString()}
    name = "predicate" if op == "FilterDataset" else "f"
    for wrapper in stage._functions():
        return {name: wrapper.function, "other_arguments": wrapper.function.captured_inputs}
    return {}


def build(stage: Any, taken_whole: list[Any]) -> Any:
    """Its variant. Adds to `taken_whole` each stage that is captured, with all before it."""
    kind = type(stage).__name__
    if kind == "_TensorSliceDataset":
        return tf.raw_ops.TensorSliceDataset(
            components=stage._tensors, output_shapes=stage._flat_shapes
        )
    op, *names = _STAGES.get(kind, ("",))
    if not op or not all(hasattr(stage, f"_{name}") for name in names):
        taken_whole.append(stage)
        return tf.identity(stage._variant_tensor)
    arguments = {name: _constant(getattr(stage, f"_{name}")) for name in names}
    arguments |= _further_arguments(op, stage) | stage._flat_structure
    inputs = [build(before, taken_whole) for before in stage._inputs()]
    if inputs:
        arguments |= (
            {"input_datasets": inputs} if op == "ZipDataset" else {"input_dataset": inputs[0]}
        )
    return getattr(tf.raw_ops, op)(**arguments)
