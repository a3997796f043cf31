load("//tools/build_defs:cc.bzl", "hoist_room")

# The forms in which a value of one row is held for a batch.
hoist_room(
    name = "values",
    visibility = [
        "//converters:__subpackages__",
        "//optimizer/passes/datasets:__pkg__",
        "//optimizer/passes/hoisting:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
    ],
)
