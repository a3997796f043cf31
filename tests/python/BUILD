load("//tools/build_defs:python.bzl", "python_tests")

python_tests(data = [
    "//examples:graphs",
    "//python",
])
