load("//tools/build_defs:cc.bzl", "hoist_library")

# What each instruction of a row program runs, for each SIMD target.
hoist_library(
    name = "loops",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # A product and a sum are rounded apart, as TensorFlow's two kernels do.
    copts = ["-ffp-contract=off"],
    # Highway includes them again for each target.
    textual_hdrs = glob(["*.cc"]),
    visibility = ["//kernels/rows:__pkg__"],
    deps = [
        "//kernels/math",
        "//kernels/rows/format",
        "@hoist_libraries//:highway",
    ],
)
