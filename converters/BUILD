load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "converters",
    visibility = ["//optimizer:__subpackages__"],
    deps = [
        "//converters/array",
        "//converters/common",
        "//converters/control_flow",
        "//converters/image",
        "//converters/linalg",
        "//converters/math",
        "//converters/nn",
        "//converters/packed",
        "//converters/padded",
        "//converters/random",
        "//converters/segments",
        "//converters/sparse",
        "//converters/strings",
        "//vectorization/conversion",
    ],
)
