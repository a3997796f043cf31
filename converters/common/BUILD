load("//tools/build_defs:cc.bzl", "hoist_room")

# The shapes of rule that families share.
hoist_room(
    name = "common",
    visibility = ["//converters:__subpackages__"],
    deps = [
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
