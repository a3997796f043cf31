load("//tools/build_defs:python.bzl", "python_tests")

filegroup(
    name = "cases",
    srcs = glob(["**/*.py"]),
    visibility = [
        "//tests/compiler:__pkg__",
        "//tests/graph:__pkg__",
        "//tests/targets:__pkg__",
    ],
)

# In parts of about equal time.
python_tests(
    name = "control_flow_test",
    folders = ["control_flow"],
)

python_tests(
    name = "padded_test",
    folders = ["padded"],
)

python_tests(
    name = "packed_test",
    folders = [
        "packed",
        "sparse",
    ],
)

python_tests(
    name = "models_test",
    folders = [
        "image",
        "linalg",
        "math",
        "nn",
    ],
)

python_tests(
    name = "data_test",
    exclude = [
        "control_flow",
        "image",
        "linalg",
        "math",
        "nn",
        "packed",
        "padded",
        "sparse",
    ],
)
