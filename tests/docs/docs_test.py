"""The examples of the manual run, and its tables match the product."""

import pathlib
import re
import runpy
import shlex
import subprocess

import pytest

from tests.support import tool
from tools import generate_op_table

PAGES = {
    path.name: path.read_text()
    for path in [pathlib.Path("README.md"), *pathlib.Path("docs").glob("*.md")]
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "python.md"])
def test_python_examples(page, tmp_path):
    program = tmp_path / "example.py"
    program.write_text("\n".join(blocks(page, "python")))
    assert runpy.run_path(str(program))["hoist"]


def test_commands(tmp_path):
    (tmp_path / "examples").symlink_to(pathlib.Path("examples").resolve())
    commands = [
        re.search(r"optimize_graph (?:-- )?(.*)", block)[1]
        for page in PAGES
        for block in blocks(page, "sh")
    ]
    runs = [
        tool.run(*shlex.split(flags.replace("/tmp/", "")), cwd=tmp_path, check=True)
        for flags in commands
    ]
    assert blocks("command.md", "text")[0] in [run.stderr.decode() for run in runs]


def test_the_example_program():
    assert b"fully hoisted" in subprocess.check_output(["examples/custom_converter"])


def test_the_private_training_learns():
    losses = runpy.run_path("examples/private_training.py")["main"]()
    assert losses[-1] < 0.7 * losses[0]


def test_the_table_of_ops_is_current():
    assert PAGES["ops.md"] == generate_op_table.generate()
    assert f"; {len(tool.run('--list_ops').stdout.splitlines())} have one" in PAGES["README.md"]


def test_every_flag_and_pass_is_described():
    flags = re.findall(r"--\w+", tool.run("--help").stdout.decode())
    passes = re.findall(r"^\w+", tool.run("--list_passes").stdout.decode(), re.MULTILINE)
    assert [name for name in flags + passes if name not in PAGES["command.md"]] == []
