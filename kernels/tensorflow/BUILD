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
    name = "plugin",
    srcs = ["plugin.cc"],
    visibility = ["//kernels:__pkg__"],
    deps = [
        ":c_api",
        ":config",
        "//kernels",
    ],
    # Loading it registers the kernels.
    alwayslink = True,
)
