load("//tools/build_defs:python.bzl", "python_tests")

python_tests(data = [
    "//kernels:libhoist_tf_kernels.so",
    "//tests/converters:cases",
])
