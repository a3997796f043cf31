load("//tools/build_defs:cc.bzl", "hoist_binary", "hoist_library", "hoist_test")
load("//tools/build_defs:python.bzl", "python_tests")

hoist_library(
    name = "accuracy",
    srcs = ["accuracy.cc"],
    hdrs = ["accuracy.h"],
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
    name = "unary_chain_test",
    srcs = ["unary_chain_test.cc"],
    deps = [
        ":accuracy",
        "//kernels:internal",
    ],
)

python_tests(data = ["//kernels:libhoist_tf_kernels.so"])
