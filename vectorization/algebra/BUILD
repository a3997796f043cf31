load("//tools/build_defs:cc.bzl", "hoist_room")

# Rewrites the body of one row, so that its batch needs no large intermediate.
hoist_room(
    name = "algebra",
    visibility = [
        "//vectorization/engine:__pkg__",
        "//vectorization/maps:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/ir",
        "//graph/module",
        "//graph/ops",
        "//graph/rewrite",
    ],
)
