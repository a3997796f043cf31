"""Every registered op has a case that must come out without a loop."""

import importlib
import pathlib

from tests.support import tool


def test_every_op_has_a_case():
    covered = set()
    for path in pathlib.Path(__file__).parent.glob("*_test.py"):
        module = importlib.import_module(f"tests.converters.{path.stem}")
        for case in getattr(module, "CASES", []):
            covered.update(() if case.stays else case.covers)
        # For ops whose results cannot be compared value by value.
        covered.update(getattr(module, "TESTED_OPS", []))
    registered = {
        line.split("\t")[0] for line in tool.run("--list_ops").stdout.decode().splitlines()
    }
    assert len(registered) > 100
    assert sorted(registered - covered) == []
