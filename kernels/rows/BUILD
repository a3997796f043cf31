load("//tools/build_defs:cc.bzl", "hoist_room")

# Runs row programs. It needs neither TensorFlow nor the optimizer.
hoist_room(
    name = "rows",
    precompiled = False,
    visibility = [
        "//kernels/tensorflow:__pkg__",
        "//python/native:__pkg__",
    ],
    deps = [
        "//kernels:parallel",
        "//kernels/rows/format",
        "//kernels/rows/loops",
        "@hoist_libraries//:highway",
    ],
)
