load("//tools/build_defs:cc.bzl", "hoist_library")

hoist_library(
    name = "converters",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//optimizer:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//graph",
        "//vectorization",
        "@hoist_libraries//:absl",
    ],
)
