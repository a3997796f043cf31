"""Python tests and programs, which run in the test environment."""

_PYTHON = "@test_environment//:python"
_RUNNER = "//tools/build_defs:run_python.sh"

def python_program(name, src, data = [], python = _PYTHON, **kwargs):
    native.sh_binary(
        name = name,
        srcs = [_RUNNER],
        args = ["$(rootpath %s)" % python, "-P", "$(rootpath %s)" % src],
        data = [src, python] + data,
        **kwargs
    )

def python_tests(name = "python_test", folders = ["**"], exclude = [], data = [], env = {}):
    """One run of pytest, so one import of TensorFlow, for the *_test.py in `folders`."""
    srcs = native.glob([folder + "/*_test.py" for folder in folders], exclude = [folder + "/**" for folder in exclude])
    native.sh_test(
        name = name,
        srcs = [_RUNNER],
        args = ["$(rootpath %s)" % _PYTHON, "-m", "pytest", "-q"] + ["$(rootpath %s)" % src for src in srcs],
        data = native.glob(["**/*.py"]) + [_PYTHON, "//:pyproject.toml", "//tests/support:python"] + data,
        env = env,
        size = "large",
    )
