load("//tools/build_defs:cc.bzl", "hoist_room")

# The list of passes, and running them.
hoist_room(
    name = "pipeline",
    visibility = [
        "//benchmarks:__pkg__",
        "//optimizer:__pkg__",
        "//optimizer/formats:__pkg__",
        "//python/native:__pkg__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//converters",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/target",
        "//optimizer:interface",
        "//optimizer/passes",
        "//optimizer/passes/cleanup",
        "//optimizer/passes/cpu",
        "//optimizer/passes/datasets",
        "//optimizer/passes/hoisting",
        "//optimizer/reporting",
    ],
)
