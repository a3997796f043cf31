load("//tools/build_defs:cc.bzl", "hoist_room")

# A whole GraphDef in memory.
hoist_room(
    name = "module",
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph/analysis:__pkg__",
        "//graph/rewrite:__pkg__",
        "//graph/v1:__pkg__",
        "//optimizer:__subpackages__",
        "//tools:__subpackages__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/ir",
        "//graph/ops",
        "//graph/target",
        "//proto",
    ],
)
