load("//tools/build_defs:cc.bzl", "hoist_library")

# Elementary functions on SIMD vectors.
hoist_library(
    name = "math",
    hdrs = glob(["*.h"]),
    visibility = [
        "//benchmarks:__pkg__",
        "//kernels:__subpackages__",
    ],
    deps = ["@hoist_libraries//:highway"],
)
