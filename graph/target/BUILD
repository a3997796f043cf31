load("//tools/build_defs:cc.bzl", "hoist_room")

# What the output runs on: which ops it has, and what they cost.
hoist_room(
    name = "target",
    generated_hdrs = glob(["*.inc"]),
    visibility = [
        "//compiler:__subpackages__",
        "//converters:__subpackages__",
        "//graph/module:__pkg__",
        "//graph/rewrite:__pkg__",
        "//optimizer:__subpackages__",
        "//tools/cli:__pkg__",
        "//vectorization:__subpackages__",
    ],
    deps = [
        "//graph/ir",
        "//graph/ops",
    ],
)

exports_files(
    ["gpu_kernels.inc"],
    visibility = ["//tests:__subpackages__"],
)

exports_files(
    ["rates.h"],
    visibility = ["//benchmarks:__pkg__"],
)
