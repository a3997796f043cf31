load("//tools/build_defs:python.bzl", "python_program")

exports_files(
    ["exporters.py"],
    visibility = [
        "//benchmarks:__pkg__",
        "//tests:__subpackages__",
    ],
)

python_program(
    name = "generate",
    src = "generate.py",
    data = glob(
        ["*.py"],
        exclude = ["generate.py"],
    ),
)
