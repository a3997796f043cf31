load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "random",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/conversion",
    ],
)
