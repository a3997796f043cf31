load("//tools/build_defs:cc.bzl", "hoist_room")

# What a pass is given.
hoist_room(
    name = "passes",
    visibility = [
        "//optimizer:__subpackages__",
        "//tools/cli/verify:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//optimizer:interface",
        "//vectorization/reasons",
    ],
)
