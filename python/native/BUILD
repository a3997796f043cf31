load("//tools/build_defs:cc.bzl", "hoist_library")

hoist_library(
    name = "native",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-fvisibility=hidden"],
    visibility = ["//python:__pkg__"],
    deps = [
        "//optimizer:internal",
        "@hoist_libraries//:absl",
        "@nanobind",
    ],
    # Only Python calls the module's entry point.
    alwayslink = True,
)
