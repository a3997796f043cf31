"""Every registered op has a case that must come out without a loop."""

from tests.converters import cases
from tests.support import tool


def test_every_op_has_a_case():
    covered = {op for case in cases.all_cases() if not case.stays for op in case.covers}
    for module in cases.modules():
        # For ops whose results cannot be compared value by value.
        covered.update(getattr(module, "TESTED_OPS", []))
    registered = {
        line.split("\t")[0] for line in tool.run("--list_ops").stdout.decode().splitlines()
    }
    assert len(registered) > 100
    assert sorted(registered - covered) == []
