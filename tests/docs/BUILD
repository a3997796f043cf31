load("//tools/build_defs:python.bzl", "python_tests")

python_tests(data = [
    "//:README.md",
    "//docs",
    "//examples:custom_converter",
    "//examples:graphs",
    "//examples:private_training.py",
    "//python",
    "//tools:generate_op_table.py",
])
