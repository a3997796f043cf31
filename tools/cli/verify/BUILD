load("//tools/build_defs:cc.bzl", "hoist_room")

# --verify: runs both graphs in TensorFlow.
hoist_room(
    name = "verify",
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        "//graph/analysis",
        "//graph/io",
        "//graph/ir",
        "//graph/module",
        "//kernels/tensorflow:c_api",
        "//optimizer:interface",
        "//optimizer/formats",
        "//optimizer/passes",
    ],
)
