load("//tools/build_defs:python.bzl", "python_program", "python_tests")

_DATA = [
    "//graph/target:gpu_kernels.inc",
    "//kernels:libhoist_tf_kernels.so",
    "//tests/converters:cases",
    "//tests/random_bodies:python",
    "//tools/targets:python",
]

python_tests(data = _DATA)

# The long run: tools/bazel run //tests/targets:campaign -- tflite --count=1000
python_program(
    name = "campaign",
    src = "campaign.py",
    data = _DATA + [
        "compare.py",
        "subjects.py",
        "//tests/support:python",
    ],
)
