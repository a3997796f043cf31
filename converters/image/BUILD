load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "image",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//graph/module",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
