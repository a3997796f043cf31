load("//tools/build_defs:python.bzl", "python_test", "python_tests")

python_tests(exclude = ["coverage_test.py"])

python_test(
    name = "coverage_test",
    src = "coverage_test.py",
    data = glob(
        ["*_test.py"],
        exclude = ["coverage_test.py"],
    ) + ["//tests/support:python"],
)
