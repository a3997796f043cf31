"""The cases of all families."""

import importlib
import pathlib


def modules():
    for path in sorted(pathlib.Path("tests/converters").glob("**/*_test.py")):
        yield importlib.import_module(".".join(path.with_suffix("").parts))


def all_cases():
    return [case for module in modules() for case in getattr(module, "CASES", [])]
