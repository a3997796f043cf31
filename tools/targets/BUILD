load("//tools/build_defs:python.bzl", "python_program")

filegroup(
    name = "python",
    srcs = glob(
        ["*.py"],
        exclude = ["generate.py"],
    ),
    visibility = [
        "//benchmarks:__pkg__",
        "//tests:__subpackages__",
    ],
)

python_program(
    name = "generate",
    src = "generate.py",
    data = [":python"],
)
