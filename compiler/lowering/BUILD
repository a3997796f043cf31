load("//tools/build_defs:cc.bzl", "hoist_room")

# Walks a per-row graph, and gives each node to its rule.
hoist_room(
    name = "lowering",
    visibility = ["//compiler:__subpackages__"],
    deps = [
        "//compiler/code",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//kernels/rows/format",
    ],
)
