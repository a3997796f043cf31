load("//tools/build_defs:cc.bzl", "hoist_binary")
load("//tools/build_defs:python.bzl", "python_tests")

# tests/linking/ builds and runs it from outside. Here it is linted.
hoist_binary(
    name = "interface",
    srcs = ["interface.cc"],
    copts = [
        "-O0",
        "-Wno-cpp",
        "-DWITH_BAZEL",
    ],
    deps = [
        "//kernels",
        "//optimizer",
    ],
)

python_tests(data = ["//python"])
