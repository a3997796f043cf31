load("//tools/build_defs:cc.bzl", "hoist_room")

# How the costly parts of a body are run: whole, in chunks, packed or row by row.
hoist_room(
    name = "schedule",
    visibility = [
        "//optimizer/passes/datasets:__pkg__",
        "//optimizer/passes/hoisting:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/conversion",
        "//vectorization/reasons",
        "//vectorization/values",
    ],
)
