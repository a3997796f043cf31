load("//tools/build_defs:cc.bzl", "hoist_room")

# MetaGraphDefs and SavedModels.
hoist_room(
    name = "formats",
    visibility = [
        "//optimizer:__pkg__",
        "//python:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//graph/io",
        "//graph/ir",
        "//graph/ops",
        "//optimizer:interface",
        "//optimizer/passes",
        "//optimizer/pipeline",
        "//proto",
    ],
)
