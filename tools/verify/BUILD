load("//tools/build_defs:cc.bzl", "hoist_library")

hoist_library(
    name = "verify",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__pkg__",
    ],
    deps = [
        "//graph",
        "//optimizer:internal",
        "@hoist_libraries//:absl",
    ],
)
