load("//tools/build_defs:cc.bzl", "hoist_room")

# Plans input pipelines anew, so that their functions work on batches.
hoist_room(
    name = "datasets",
    visibility = ["//optimizer/pipeline:__pkg__"],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//optimizer/passes",
        "//optimizer/passes/hoisting",
        "//vectorization/conversion",
        "//vectorization/engine",
        "//vectorization/maps",
        "//vectorization/reasons",
        "//vectorization/schedule",
        "//vectorization/values",
    ],
)
