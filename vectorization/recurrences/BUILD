load("//tools/build_defs:cc.bzl", "hoist_room")

# Loops that carry state, and what can be hoisted out of them all the same.
hoist_room(
    name = "recurrences",
    visibility = ["//optimizer/passes/hoisting:__pkg__"],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//vectorization/conversion",
        "//vectorization/engine",
        "//vectorization/loops",
        "//vectorization/maps",
        "//vectorization/reasons",
        "//vectorization/values",
    ],
)
