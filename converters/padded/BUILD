load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "padded",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/array",
        "//converters/common",
        "//converters/irregular",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/ops/shape_rules",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/conversion",
        "//vectorization/reasons",
        "//vectorization/values",
    ],
)
