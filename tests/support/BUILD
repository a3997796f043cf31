load("//tools/build_defs:cc.bzl", "hoist_library")

package(default_visibility = [
    "//benchmarks:__pkg__",
    "//tests:__subpackages__",
])

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    data = ["//tools:optimize_graph"],
)

hoist_library(
    name = "text_graph",
    testonly = True,
    srcs = ["text_graph.cc"],
    hdrs = ["text_graph.h"],
    deps = [
        "//graph",
        "//proto",
        "@test_libraries//:gtest_main",
    ],
)
