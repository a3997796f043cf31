load("//tools/build_defs:cc.bzl", "hoist_room")

# Adding and replacing nodes.
hoist_room(
    name = "rewrite",
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph:__pkg__",
        "//graph/v1:__pkg__",
        "//optimizer:__subpackages__",
        "//tools/packaging:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
    ],
)
