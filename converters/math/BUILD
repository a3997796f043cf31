load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "math",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//graph/ops",
        "//vectorization/conversion",
    ],
)
