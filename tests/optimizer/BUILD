load("//tools/build_defs:cc.bzl", "hoist_binary", "hoist_test", "hoist_test_library")
load("//tools/build_defs:python.bzl", "python_tests")

python_tests()

hoist_test_library(
    name = "pass_cases",
    srcs = ["passes/pass_cases.cc"],
    hdrs = ["passes/pass_cases.h"],
    deps = [
        "//optimizer/pipeline",
        "//tests/support/text",
    ],
)

hoist_binary(
    name = "refresh",
    testonly = True,
    srcs = ["passes/refresh.cc"],
    deps = [":pass_cases"],
)

hoist_test(
    name = "optimizer_test",
    srcs = glob(["**/*_test.cc"]),
    data = glob(["passes/*/*.txt"]),
    deps = [
        ":pass_cases",
        "//optimizer",
        "//tests/support/text",
    ],
)
