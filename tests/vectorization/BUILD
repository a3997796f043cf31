load("//tools/build_defs:cc.bzl", "hoist_test")
load("//tools/build_defs:python.bzl", "python_tests")

python_tests()

hoist_test(
    name = "vectorization_test",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//optimizer",
        "//tests/support/text",
    ],
)
