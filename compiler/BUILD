load("//tools/build_defs:cc.bzl", "hoist_room")

# Turns the parts of a per-row graph that suit it into row programs.
hoist_room(
    name = "compiler",
    visibility = ["//optimizer/passes:__subpackages__"],
    deps = [
        "//compiler/code",
        "//compiler/lowering",
        "//compiler/rules",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//kernels/rows/format",
    ],
)
