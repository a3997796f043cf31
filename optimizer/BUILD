load("//tools/build_defs:cc.bzl", "hoist_library")

# The library that programs link.
hoist_library(
    name = "optimizer",
    srcs = ["optimize.cc"],
    hdrs = ["optimize.h"],
    precompiled = True,
    visibility = ["//visibility:public"],
    deps = [
        ":interface",
        "//converters",
        "//graph",
        "//graph/io",
        "//graph/ir",
        "//optimizer/formats",
        "//optimizer/pipeline",
        "//optimizer/reporting",
        "//vectorization",
    ],
)

# Its header alone, for the rooms that implement it.
hoist_library(
    name = "interface",
    hdrs = ["optimize.h"],
    visibility = [
        "//optimizer:__subpackages__",
        "//tools/cli:__subpackages__",
    ],
    deps = [
        "//proto",
        "//vectorization/conversion",
        "//vectorization/reasons",
    ],
)
