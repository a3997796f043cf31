load("//tools/build_defs:cc.bzl", "hoist_library")

# The library that programs link. Its one header is the public interface.
hoist_library(
    name = "optimizer",
    hdrs = ["optimize.h"],
    visibility = ["//visibility:public"],
    deps = [":internal"],
)

hoist_library(
    name = "internal",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//benchmarks:__pkg__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//converters",
        "//graph",
        "//graph:files",
        "//proto",
        "//vectorization",
        "@hoist_libraries//:absl",
    ],
)
