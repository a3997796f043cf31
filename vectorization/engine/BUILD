load("//tools/build_defs:cc.bzl", "hoist_room")

# Batches a function, node by node. No converter may see it.
hoist_room(
    name = "engine",
    visibility = [
        "//optimizer/passes/datasets:__pkg__",
        "//optimizer/passes/hoisting:__pkg__",
        "//vectorization/maps:__pkg__",
        "//vectorization/recurrences:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/ops/shape_rules",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/algebra",
        "//vectorization/conversion",
        "//vectorization/reasons",
        "//vectorization/schedule",
        "//vectorization/values",
    ],
)
