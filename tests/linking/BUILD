load("//tools/build_defs:cc.bzl", "hoist_binary")

# The scripts build it from outside. Here it is linted.
hoist_binary(
    name = "unary_chain",
    srcs = ["unary_chain.cc"],
    deps = ["//kernels"],
)
