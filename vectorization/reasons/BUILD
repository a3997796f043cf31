load("//tools/build_defs:cc.bzl", "hoist_room")

# The report, and why work stays in a loop.
hoist_room(
    name = "reasons",
    visibility = [
        "//converters/control_flow:__pkg__",
        "//converters/padded:__pkg__",
        "//optimizer:__subpackages__",
        "//tools/packaging:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/io",
        "//proto",
    ],
)
