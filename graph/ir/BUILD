load("//tools/build_defs:cc.bzl", "hoist_room")

# Types, attrs, nodes and graphs.
hoist_room(
    name = "ir",
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph:__subpackages__",
        "//optimizer:__subpackages__",
        "//python:__subpackages__",
        "//tools:__subpackages__",
        "//vectorization:__subpackages__",
    ],
    deps = ["//proto"],
)
