load("//tools/build_defs:cc.bzl", "hoist_room")

# What can be known of a graph without running it.
hoist_room(
    name = "analysis",
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph/rewrite:__pkg__",
        "//graph/v1:__pkg__",
        "//optimizer:__subpackages__",
        "//tools:__subpackages__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/ops/shape_rules",
    ],
)
