load("//tools/build_defs:cc.bzl", "hoist_binary", "hoist_library", "hoist_test")
load("//tools/build_defs:python.bzl", "python_tests")

hoist_library(
    name = "accuracy",
    srcs = ["math/accuracy.cc"],
    hdrs = ["math/accuracy.h"],
    visibility = ["//benchmarks:__pkg__"],
    deps = ["//kernels"],
)

hoist_binary(
    name = "measure_errors",
    srcs = ["measure_errors.cc"],
    deps = [
        ":accuracy",
        "//kernels:internal",
    ],
)

hoist_test(
    name = "kernels_test",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        ":accuracy",
        "//kernels:internal",
        "//kernels/rows",
        "//kernels/tensorflow:c_api",
        "//kernels/tensorflow:config",
        "@tensorflow_headers",
    ],
)

python_tests(data = ["//kernels:libhoist_tf_kernels.so"])
