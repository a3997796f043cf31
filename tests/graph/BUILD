load("//tools/build_defs:cc.bzl", "hoist_binary", "hoist_test")
load("//tools/build_defs:python.bzl", "python_tests")

hoist_binary(
    name = "print_traits",
    srcs = ["ops/print_traits.cc"],
    deps = ["//graph/ops"],
)

python_tests(
    data = [
        ":print_traits",
        "//graph/ops:tensorflow_ops.txtpb",
        "//tests/converters:cases",
        "//tools:generate_op_defs.py",
    ],
    # Traits must hold for these kernels too, which only some processors get by default.
    env = {"TF_ENABLE_ONEDNN_OPTS": "1"},
)

hoist_test(
    name = "graph_test",
    srcs = glob(["**/*_test.cc"]),
    deps = [
        "//graph/analysis",
        "//graph/rewrite",
        "//tests/support/text",
    ],
)
