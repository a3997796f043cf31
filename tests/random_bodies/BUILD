load("//tools/build_defs:python.bzl", "python_program", "python_tests")

python_tests(data = [
    "//kernels:libhoist_tf_kernels.so",
    "//python",
])

# The long run: tools/bazel run //tests/random_bodies:campaign -- --count=20000
python_program(
    name = "campaign",
    src = "campaign.py",
    data = glob(
        ["*.py"],
        exclude = ["campaign.py"],
    ) + [
        "//kernels:libhoist_tf_kernels.so",
        "//tests/support:python",
    ],
)

python_program(
    name = "pipelines",
    src = "pipelines.py",
    data = [
        "//python",
        "//tests/support:python",
    ],
)

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    visibility = ["//tests/targets:__pkg__"],
)
