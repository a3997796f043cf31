load("//tools/build_defs:cc.bzl", "hoist_binary")
load("//tools/build_defs:python.bzl", "python_program")

[python_program(
    name = name,
    src = name + ".py",
    data = [
        "costly_bodies.py",
        "dialects.py",
        "fields.py",
        "graph_calls.py",
        "irregular_bodies.py",
        "large_graphs.py",
        "timing.py",
        "workloads.py",
        ":libplain_loops.so",
        "//graph/target:rates.h",
        "//kernels:libhoist_tf_kernels.so",
        "//python",
        "//tests/support:python",
        "//tools/targets:python",
    ],
    python = "@benchmark_environment//:python",
    # So that only those who run one install JAX.
    tags = ["manual"],
) for name in [
    "costs",
    "detector",
    "exports",
    "graphs",
    "irregular",
    "optimizer",
    "pipelines",
    "python_calls",
    "rates",
    "rows",
    "serving",
    "training",
    "unary_chains",
]]

hoist_binary(
    name = "passes",
    testonly = True,
    srcs = ["passes_benchmark.cc"],
    deps = [
        "//optimizer",
        "//optimizer/pipeline",
        "//tests/support/text",
        "@test_libraries//:benchmark",
    ],
)

hoist_binary(
    name = "math",
    testonly = True,
    srcs = ["math_benchmark.cc"],
    copts = ["-march=native"],
    # It needs AVX2, and Bazel's cache does not know one processor from another.
    tags = [
        "manual",
        "no-cache",
    ],
    deps = [
        "//kernels/math",
        "//tests/kernels:accuracy",
        "@test_libraries//:benchmark",
        "@test_libraries//:sleef",
    ],
)

hoist_binary(
    name = "libplain_loops.so",
    srcs = ["plain_loops.cc"],
    copts = [
        "-O3",
        "-march=native",
        "-fno-math-errno",
    ],
    linkshared = True,
    tags = ["no-cache"],
)
