load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "native",
    copts = ["-fvisibility=hidden"],
    precompiled = False,
    visibility = ["//python:__pkg__"],
    deps = [
        "//graph/ir",
        "//kernels/rows",
        "//kernels/tensorflow:row_op",
        "//optimizer",
        "//optimizer/formats",
        "//optimizer/pipeline",
        "@nanobind",
    ],
    # Only Python calls the module's entry point.
    alwayslink = True,
)
