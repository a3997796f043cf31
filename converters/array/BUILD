load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "array",
    visibility = [
        "//converters:__pkg__",
        "//converters/irregular:__pkg__",
        "//converters/packed:__pkg__",
        "//converters/padded:__pkg__",
        "//converters/sparse:__pkg__",
    ],
    deps = [
        "//converters/common",
        "//graph/ir",
        "//graph/ops",
        "//vectorization/conversion",
        "//vectorization/values",
    ],
)
