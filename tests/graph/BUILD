load("//tools/build_defs:cc.bzl", "hoist_test")
load("//tools/build_defs:python.bzl", "python_tests")

python_tests(data = [
    "//graph:tensorflow_ops.txtpb",
    "//tools:generate_op_defs.py",
])

hoist_test(
    name = "graph_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//graph",
        "//optimizer",
        "//tests/support:text_graph",
    ],
)
