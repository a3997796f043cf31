load("//tools/build_defs:cc.bzl", "hoist_room")

# The passes whose output runs only on a CPU.
hoist_room(
    name = "cpu",
    visibility = ["//optimizer/pipeline:__pkg__"],
    deps = [
        "//compiler",
        "//graph/analysis",
        "//graph/ir",
        "//graph/ops",
        "//graph/rewrite",
        "//kernels/rows/format",
        "//optimizer/passes",
        "//vectorization/conversion",
    ],
)
