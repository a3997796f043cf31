load("//tools/build_defs:python.bzl", "python_program", "python_test")

SOURCES = [
    "compare.py",
    "generator.py",
    "//tests/support:python",
]

python_test(
    name = "random_bodies_test",
    src = "random_bodies_test.py",
    data = SOURCES,
)

# The long run: tools/bazel run //tests/random_bodies:compare -- --count=5000
python_program(
    name = "compare",
    src = "compare.py",
    data = SOURCES[1:],
)
