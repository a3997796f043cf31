load("//tools/build_defs:cc.bzl", "hoist_room")

# The report as JSON and as a drawing.
hoist_room(
    name = "reporting",
    visibility = [
        "//optimizer:__pkg__",
        "//optimizer/pipeline:__pkg__",
        "//tools/packaging:__pkg__",
    ],
    deps = [
        "//graph/analysis",
        "//graph/io",
        "//graph/module",
        "//graph/ops",
        "//optimizer:interface",
        "//proto",
        "//vectorization/conversion",
        "//vectorization/reasons",
    ],
)
