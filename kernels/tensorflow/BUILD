load("//tools/build_defs:cc.bzl", "hoist_library")

hoist_library(
    name = "c_api",
    hdrs = ["c_api.h"],
    linkopts = ["-ldl"],
    visibility = [
        "//tests:__subpackages__",
        "//tools/cli/verify:__pkg__",
    ],
)

hoist_library(
    name = "config",
    srcs = ["config.cc"],
    hdrs = ["config.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@hoist_plugin_libraries//:upb"],
)

hoist_library(
    name = "runtime",
    srcs = ["runtime.cc"],
    hdrs = ["runtime.h"],
    deps = [
        ":c_api",
        ":config",
        "@hoist_libraries//:absl",
    ],
)

hoist_library(
    name = "unary_op",
    srcs = ["unary_op.cc"],
    hdrs = ["unary_op.h"],
    deps = [
        ":runtime",
        "//kernels",
    ],
)

hoist_library(
    name = "row_op",
    srcs = ["row_op.cc"],
    hdrs = ["row_op.h"],
    visibility = ["//python/native:__pkg__"],
    deps = [
        ":runtime",
        "//kernels/rows",
    ],
)

hoist_library(
    name = "plugin",
    srcs = ["plugin.cc"],
    visibility = ["//kernels:__pkg__"],
    deps = [
        ":row_op",
        ":runtime",
        ":unary_op",
    ],
    # Loading it registers the kernels.
    alwayslink = True,
)
