"""Python tests and programs, which run in the test environment."""

_PYTHON = "@test_environment//:python"
_RUNNER = "//tools/build_defs:run_python.sh"

def python_test(name, src, data = [], size = "large", **kwargs):
    """Runs pytest on one file."""
    native.sh_test(
        name = name,
        srcs = [_RUNNER],
        args = ["$(rootpath %s)" % _PYTHON, "-m", "pytest", "-q", "$(rootpath %s)" % src],
        data = [src, _PYTHON, "//:pyproject.toml"] + data,
        size = size,
        **kwargs
    )

def python_program(name, src, data = [], python = _PYTHON, **kwargs):
    native.sh_binary(
        name = name,
        srcs = [_RUNNER],
        args = ["$(rootpath %s)" % python, "-P", "$(rootpath %s)" % src],
        data = [src, python] + data,
        **kwargs
    )

# buildifier: disable=unnamed-macro
def python_tests(data = [], exclude = []):
    """A python_test with the test support for each *_test.py of the package."""
    for src in native.glob(["*_test.py"], exclude = exclude):
        python_test(name = src.removesuffix(".py"), src = src, data = data + ["//tests/support:python"])
