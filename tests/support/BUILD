package(default_visibility = [
    "//benchmarks:__pkg__",
    "//tests:__subpackages__",
])

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    data = ["//tools:optimize_graph"],
)
