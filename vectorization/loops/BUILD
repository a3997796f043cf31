load("//tools/build_defs:cc.bzl", "hoist_room")

# What a While does with its carries, and whether that makes it a map.
hoist_room(
    name = "loops",
    visibility = [
        "//optimizer/passes/hoisting:__pkg__",
        "//vectorization/maps:__pkg__",
        "//vectorization/recurrences:__pkg__",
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
