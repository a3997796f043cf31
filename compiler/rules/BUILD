load("//tools/build_defs:cc.bzl", "hoist_room")

# How each op is written in a row program.
hoist_room(
    name = "rules",
    visibility = ["//compiler:__pkg__"],
    deps = [
        "//compiler/code",
        "//compiler/lowering",
        "//graph/analysis",
        "//graph/ir",
        "//graph/ops",
        "//kernels/rows/format",
    ],
)
