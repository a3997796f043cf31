load("//tools/build_defs:cc.bzl", "hoist_binary", "hoist_library")

hoist_library(
    name = "kernels",
    hdrs = ["unary_chain.h"],
    visibility = ["//visibility:public"],
    deps = [":internal"],
)

hoist_library(
    name = "internal",
    srcs = [
        "blocks.cc",
        "unary_chain.cc",
    ],
    hdrs = [
        "blocks.h",
        "unary_chain.h",
    ],
    # Highway includes it again for each target.
    textual_hdrs = ["blocks.cc"],
    visibility = [
        "//tests:__subpackages__",
        "//tools/packaging:__pkg__",
    ],
    deps = [
        ":parallel",
        "//kernels/math",
        "@hoist_libraries//:absl",
        "@hoist_libraries//:highway",
    ],
)

hoist_library(
    name = "parallel",
    srcs = ["parallel.cc"],
    hdrs = ["parallel.h"],
    linkopts = ["-pthread"],
    visibility = ["//kernels/rows:__pkg__"],
    deps = [
        "@hoist_libraries//:absl",
        "@hoist_libraries//:highway",
    ],
)

hoist_binary(
    name = "libhoist_tf_kernels.so",
    linkopts = [

        # TensorFlow may have loaded an older libstdc++ than the compiler's.
        "-l:libstdc++.a",
        "-Wl,--exclude-libs,ALL",
        # Its threads and kernels outlive whatever loaded it.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = ["//kernels/tensorflow:plugin"],
)
