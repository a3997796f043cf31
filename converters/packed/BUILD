load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "packed",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/array",
        "//converters/common",
        "//converters/irregular",
        "//graph/ir",
        "//graph/ops",
        "//graph/rewrite",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
