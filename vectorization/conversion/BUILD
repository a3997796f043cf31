load("//tools/build_defs:cc.bzl", "hoist_room")

# All that a converter can see and do.
hoist_room(
    name = "conversion",
    visibility = [
        "//converters:__subpackages__",
        "//optimizer:__subpackages__",
        "//tools/packaging:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
        "//graph/target",
        "//vectorization/reasons",
        "//vectorization/values",
    ],
)
