load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "linalg",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//vectorization/conversion",
    ],
)
