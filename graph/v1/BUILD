load("//tools/build_defs:cc.bzl", "hoist_room")

# The control flow of TensorFlow 1.
hoist_room(
    name = "v1",
    visibility = ["//optimizer/passes/hoisting:__pkg__"],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/rewrite",
    ],
)
