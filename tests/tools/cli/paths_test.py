"""Whatever the paths, no file is lost, half replaced or opened to more users."""

import os
import pathlib
import shutil
import tempfile

import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

GRAPH = running.graph_of(lambda x: tf.map_fn(tf.sin, x), floats(2))
FILE = "--input=in.pb --output=out.pb"
MODEL = "--input=model --overwrite"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    module = tf.Module()
    module.w = tf.Variable(2.0)
    module.f = tf.function(lambda x: tf.map_fn(tf.sin, x) * module.w, [tf.TensorSpec([None])])
    tf.saved_model.save(module, folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.fixture(autouse=True)
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "model")
    shutil.copytree(model, "old")
    os.mkdir("notes")
    pathlib.Path("notes/draft.txt").write_text("draft")
    pathlib.Path("in.pb").write_bytes(GRAPH.SerializeToString())
    pathlib.Path("ops.pbtxt").write_text("")
    os.link("in.pb", "hard_link.pb")
    links = {"to_in": "in.pb", "to_out": "out.pb", "to_notes": "notes", "to_old": "old"}
    for link, target in {**links, "circle": "circle"}.items():
        os.symlink(target, link)
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def snapshot():
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in pathlib.Path().rglob("*")
    }


def mode(path):
    return os.stat(path).st_mode & 0o777


def succeed(flags):
    done = tool.run(*flags.split())
    assert done.returncode == 0, done.stderr.decode()


REFUSED = {
    f"{FILE} --report=in.pb": "would replace --input",
    f"{FILE} --report=to_in": "would replace --input",
    f"{FILE} --dot=hard_link.pb": "would replace --input",
    f"{FILE} --dot=notes/../in.pb": "would replace --input",
    f"{FILE} --op_defs=ops.pbtxt --report=ops.pbtxt": "would replace --op_defs",
    "--input=in.pb --op_defs=ops.pbtxt --output=ops.pbtxt": "would replace --op_defs",
    f"{FILE} --dot=./out.pb": "same file",
    f"{FILE} --report=to_out": "same file",
    f"{FILE} --report=both --dot=both": "same file",
    "--input=in.pb --output=- --report=-": "same file",
    f"{FILE} --report=notes": "Is a directory",
    f"{FILE} --report=missing/report.json": "No such file",
    f"{FILE} --report=circle": "symbolic links",
    "--input=in.pb --output=in.pb --dot=missing/graph.dot": "No such file",
    f"{MODEL} --output=notes": "neither a SavedModel nor empty",
    f"{MODEL} --output=to_notes": "neither a SavedModel nor empty",
    f"{MODEL} --output=notes/draft.txt": "this is a file",
    f"{MODEL} --output=.": "inside the other",
    f"{MODEL} --output=old --report=old/report.json": "would be lost",
    f"{MODEL} --output=old --report=to_old/report.json": "would be lost",
    f"{MODEL} --output=old --dot=missing/graph.dot": "No such file",
    f"{MODEL} --output=old --report=/dev/full": "No space",
    f"{MODEL} --output=new --report=model/saved_model.pb": "would replace the input's",
    f"{MODEL} --output=new --dot=model/variables/variables.index": "would replace the input's",
}


@pytest.mark.parametrize("flags", REFUSED)
def test_a_refused_run_changes_nothing(flags):
    before = snapshot()
    done = tool.run(*flags.split())
    assert done.returncode == 1
    assert REFUSED[flags] in done.stderr.decode()
    assert snapshot() == before


def test_a_model_that_links_into_the_output_is_refused():
    shutil.rmtree("model/variables")
    os.symlink("../old/variables", "model/variables")
    before = snapshot()
    assert b"links into the output" in tool.run(*MODEL.split(), "--output=old").stderr
    assert snapshot() == before


def test_results_go_to_pipes_and_to_files_without_a_name():
    with tempfile.TemporaryFile() as nameless:
        flags = [*FILE.split(), "--report=/dev/stdout", f"--dot=/dev/fd/{nameless.fileno()}"]
        assert b'"loops"' in tool.run(*flags, pass_fds=[nameless.fileno()]).stdout
        assert nameless.read().startswith(b"digraph")


def test_an_empty_folder_needs_no_flag():
    os.mkdir("empty", 0o710)
    succeed("--input=model --output=empty")
    assert (os.path.exists("empty/saved_model.pb"), mode("empty")) == (True, 0o710)


def test_links_are_written_through():
    os.symlink("out.pb", "link.pb")
    succeed("--input=in.pb --output=link.pb --report=/dev/null --dot=/dev/null")
    succeed(f"{MODEL} --output=to_old")
    assert [os.readlink(link) for link in ("link.pb", "to_old")] == ["out.pb", "old"]
    assert os.path.isfile("out.pb")
    assert not os.path.exists("old/fingerprint.pb")


@pytest.mark.parametrize("output", ["model", "old"])
def test_a_replaced_model_keeps_its_permissions(output):
    modes = {"": 0o700, "saved_model.pb": 0o600, "variables": 0o750}
    for name, value in modes.items():
        os.chmod(f"{output}/{name}", value)
    succeed(f"{MODEL} --output={output}")
    assert {name: mode(f"{output}/{name}") for name in modes} == modes


def test_a_replaced_file_keeps_its_permissions():
    for name in ("out.pb", "report.json"):
        pathlib.Path(name).touch(0o640)
    succeed(f"{FILE} --report=report.json")
    assert (mode("out.pb"), mode("report.json")) == (0o640, 0o640)


def test_the_copy_of_something_private_is_private():
    modes = {"": 0o700, "saved_model.pb": 0o600, "variables/variables.index": 0o640}
    for name, value in modes.items():
        os.chmod(f"model/{name}", value)
    os.chmod("in.pb", 0o600)
    succeed("--input=model --output=new")
    succeed(FILE)
    assert {name: mode(f"new/{name}") for name in modes} == modes
    assert mode("out.pb") == 0o600
