load("//tools/build_defs:cc.bzl", "hoist_room")

# What the converters for rows of their own sizes share.
hoist_room(
    name = "irregular",
    visibility = ["//converters:__subpackages__"],
    deps = [
        "//converters/array",
        "//converters/common",
        "//graph/analysis",
        "//graph/ir",
        "//graph/ops",
        "//graph/rewrite",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
