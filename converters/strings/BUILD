load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "strings",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//vectorization/conversion",
    ],
)
