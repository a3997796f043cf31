load("//tools/build_defs:cc.bzl", "hoist_room")

# Messages as files.
hoist_room(
    name = "io",
    visibility = [
        "//optimizer:__pkg__",
        "//optimizer/formats:__pkg__",
        "//optimizer/reporting:__pkg__",
        "//tools:__subpackages__",
        "//vectorization/reasons:__pkg__",
    ],
    deps = [
        "//graph/ir",
        "//proto",
    ],
)
