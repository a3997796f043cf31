load("//tools/build_defs:cc.bzl", "hoist_room")

hoist_room(
    name = "control_flow",
    visibility = ["//converters:__pkg__"],
    deps = [
        "//converters/common",
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/conversion",
        "//vectorization/maps",
        "//vectorization/reasons",
        "//vectorization/values",
    ],
)
