"""Hoist's schema against TensorFlow's own descriptors."""

import tensorflow as tf
from google.protobuf import descriptor_pb2, descriptor_pool
from tensorflow.core.framework import op_def_pb2
from tensorflow.core.protobuf import saved_model_pb2


def load_schema():
    with open("proto/schema.descriptors", "rb") as file:
        files = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    pool = descriptor_pool.DescriptorPool()
    for entry in files:
        pool.Add(entry)
    return pool


def describe(field):

    oneof = field.containing_oneof and {f.name for f in field.containing_oneof.fields}
    return field.number, field.type, field.label, field.has_presence, oneof


def enum_values(field):
    return {(v.name, v.number) for v in field.enum_type.values} if field.enum_type else set()


def test_every_field_matches():
    pool = load_schema()
    roots = [tf.compat.v1.GraphDef, saved_model_pb2.SavedModel, op_def_pb2.OpList]
    pending = [
        (m.DESCRIPTOR, pool.FindMessageTypeByName(f"hoist.proto.{m.DESCRIPTOR.name}"))
        for m in roots
    ]
    seen = set()
    while pending:
        theirs, ours = pending.pop()
        if theirs.full_name in seen:
            continue
        seen.add(theirs.full_name)
        expected = {field.name: describe(field) for field in theirs.fields}
        assert {field.name: describe(field) for field in ours.fields} == expected, theirs.full_name
        # Ours also has the dtypes of later versions.
        assert all(
            enum_values(f) <= enum_values(ours.fields_by_name[f.name]) for f in theirs.fields
        )
        pending += [
            (f.message_type, ours.fields_by_name[f.name].message_type)
            for f in theirs.fields
            if f.message_type
        ]
    assert "tensorflow.FullTypeDef" in seen
