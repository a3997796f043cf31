load("//tools/build_defs:cc.bzl", "hoist_room")

# The command.
hoist_room(
    name = "cli",
    # An installed Abseil lacks what its Mutex calls in a debug build.
    local_defines = ["NDEBUG"],
    visibility = ["//tools:__pkg__"],
    deps = [
        "//graph/io",
        "//graph/ir",
        "//graph/target",
        "//optimizer",
        "//optimizer/formats",
        "//optimizer/pipeline",
        "//proto",
        "//tools/cli/verify",
        "@hoist_libraries//:absl_flags",
    ],
)
