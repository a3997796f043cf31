load("//tools/build_defs:proto.bzl", "hoist_proto_library", "proto_descriptors")

SCHEMA = glob(["*.proto"])

exports_files(
    ["op_def.proto"],
    visibility = ["//graph/ops:__pkg__"],
)

filegroup(
    name = "schema",
    srcs = SCHEMA,
    visibility = ["//:__subpackages__"],
)

hoist_proto_library(
    name = "proto",
    srcs = SCHEMA,
    visibility = ["//visibility:public"],
)

proto_descriptors(
    name = "descriptors",
    srcs = SCHEMA,
    out = "schema.descriptors",
    visibility = ["//tests:__subpackages__"],
)
