load("//tools/build_defs:cc.bzl", "hoist_room")

# What takes the place of a map.
hoist_room(
    name = "maps",
    visibility = [
        "//converters/control_flow:__pkg__",
        "//optimizer/passes/cleanup:__pkg__",
        "//optimizer/passes/datasets:__pkg__",
        "//optimizer/passes/hoisting:__pkg__",
        "//vectorization/recurrences:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/algebra",
        "//vectorization/conversion",
        "//vectorization/engine",
        "//vectorization/loops",
        "//vectorization/reasons",
        "//vectorization/schedule",
        "//vectorization/values",
    ],
)
