load("//tools/build_defs:python.bzl", "python_test")

FAMILIES = glob(
    ["*_test.py"],
    exclude = ["coverage_test.py"],
)

[
    python_test(
        name = src.removesuffix(".py"),
        src = src,
        data = ["//tests/support:python"],
    )
    for src in FAMILIES
]

python_test(
    name = "coverage_test",
    src = "coverage_test.py",
    data = FAMILIES + ["//tests/support:python"],
)
