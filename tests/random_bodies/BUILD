load("//tools/build_defs:python.bzl", "python_program", "python_tests")

python_tests()

# The long run: tools/bazel run //tests/random_bodies:campaign -- --count=20000
python_program(
    name = "campaign",
    src = "campaign.py",
    data = glob(
        ["*.py"],
        exclude = ["campaign.py"],
    ) + ["//tests/support:python"],
)
