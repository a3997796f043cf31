load("//tools/build_defs:cc.bzl", "hoist_room")

# The passes that turn loops into batched ops.
hoist_room(
    name = "hoisting",
    visibility = [
        "//optimizer/passes/datasets:__pkg__",
        "//optimizer/pipeline:__pkg__",
    ],
    deps = [
        "//compiler",
        "//converters",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/v1",
        "//optimizer/passes",
        "//optimizer/passes/cleanup",
        "//vectorization/conversion",
        "//vectorization/engine",
        "//vectorization/loops",
        "//vectorization/maps",
        "//vectorization/reasons",
        "//vectorization/recurrences",
    ],
)
