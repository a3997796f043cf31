load("//tools/build_defs:cc.bzl", "hoist_binary")
load("//tools/build_defs:python.bzl", "python_program")

exports_files([
    "environment",
    "generate_op_defs.py",
    "generate_op_table.py",
])

hoist_binary(
    name = "optimize_graph",
    visibility = ["//visibility:public"],
    deps = ["//tools/cli"],
)

python_program(
    name = "generate_op_defs",
    src = "generate_op_defs.py",
)

python_program(
    name = "generate_op_table",
    src = "generate_op_table.py",
    data = [":optimize_graph"],
)
