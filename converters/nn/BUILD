load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "nn",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//graph/analysis",
        "//graph/module",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
