load("//tools/build_defs:cc.bzl", "hoist_room")

# The shapes that each op gives.
hoist_room(
    name = "shape_rules",
    visibility = [
        "//converters:__subpackages__",
        "//graph/analysis:__pkg__",
        "//vectorization/engine:__pkg__",
    ],
    deps = [
        "//graph/ir",
        "//graph/ops",
    ],
)
