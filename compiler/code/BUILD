load("//tools/build_defs:cc.bzl", "hoist_room")

# Writing row programs as arithmetic on arrays. It knows nothing of graphs.
hoist_room(
    name = "code",
    visibility = ["//compiler:__subpackages__"],
    deps = ["//kernels/rows/format"],
)
