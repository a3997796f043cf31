load("//tools/build_defs:cc.bzl", "hoist_binary")
load("//tools/build_defs:python.bzl", "python_program")

exports_files([
    "custom_converter.cc",
    "private_training.py",
])

filegroup(
    name = "graphs",
    srcs = glob(["*.pbtxt"]),
    visibility = ["//tests:__subpackages__"],
)

hoist_binary(
    name = "custom_converter",
    srcs = ["custom_converter.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//optimizer"],
)

python_program(
    name = "write_graphs",
    src = "write_graphs.py",
)

python_program(
    name = "private_training",
    src = "private_training.py",
    data = ["//python"],
)
