load("//tools/build_defs:cc.bzl", "hoist_room")

# The passes that tidy what hoisting has written.
hoist_room(
    name = "cleanup",
    visibility = [
        "//optimizer/passes/hoisting:__pkg__",
        "//optimizer/pipeline:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//optimizer/passes",
        "//vectorization/conversion",
    ],
)
