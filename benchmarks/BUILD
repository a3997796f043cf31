load("//tools/build_defs:cc.bzl", "hoist_binary")
load("//tools/build_defs:python.bzl", "python_program")

[python_program(
    name = name,
    src = name + ".py",
    data = [
        "large_graphs.py",
        "timing.py",
        "workloads.py",
        "//kernels:libhoist_tf_kernels.so",
        "//python",
        "//tests/support:python",
    ],
    python = "@benchmark_environment//:python",
    # So that only those who run one install JAX.
    tags = ["manual"],
) for name in [
    "graphs",
    "optimizer",
    "python_calls",
    "serving",
    "unary_chains",
]]

hoist_binary(
    name = "passes",
    testonly = True,
    srcs = ["passes_benchmark.cc"],
    deps = [
        "//optimizer:internal",
        "//tests/support:text_graph",
        "@test_libraries//:benchmark",
    ],
)
