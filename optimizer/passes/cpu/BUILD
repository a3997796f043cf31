load("//tools/build_defs:cc.bzl", "hoist_room")

# The passes whose output runs only on a CPU.
hoist_room(
    name = "cpu",
    visibility = ["//optimizer/pipeline:__pkg__"],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/ops",
        "//optimizer/passes",
    ],
)
