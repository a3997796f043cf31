load("//tools/build_defs:cc.bzl", "hoist_test_library")

hoist_test_library(
    name = "text",
    srcs = glob(["*.cc"]),
    hdrs = ["text_graph.h"],
    visibility = [
        "//benchmarks:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//graph/ops",
        "//proto",
        "@test_libraries//:gtest_main",
    ],
)
