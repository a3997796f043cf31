load("//tools/build_defs:cc.bzl", "hoist_room")

# Sparse tensors, of which each row has its own number of entries.
hoist_room(
    name = "sparse",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/array",
        "//converters/irregular",
        "//graph/ir",
        "//graph/rewrite",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
