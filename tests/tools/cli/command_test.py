"""The contract of optimize_graph: files, flags and exit statuses."""

import json
import os
import resource
import signal
import subprocess

import pytest
import tensorflow as tf
from google.protobuf import text_format

from tests.support import running, tool
from tests.support.inputs import floats

X = floats(2)
GRAPH = running.graph_of(lambda x: tf.map_fn(tf.sin, x), X)
STUBBORN = running.graph_of(
    lambda x: tf.map_fn(lambda v: tf.io.serialize_tensor(v * 2), x, tf.string), X
)
TEXT = text_format.MessageToString(GRAPH)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.pbtxt").write_text(TEXT)
    (tmp_path / "stubborn.pb").write_bytes(STUBBORN.SerializeToString())
    return tmp_path


def succeed(*flags, **options):
    done = tool.run(*flags, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done


def as_binary(path):
    return succeed(f"--input={path}", "--output=-", "--binary_streams").stdout


def test_formats_agree_and_repeat(folder):
    succeed("--input=in.pbtxt", "--output=out.pb", env={})
    piped = succeed("--input=-", "--output=-", stdin=TEXT.encode()).stdout
    assert (folder / "out.pb").read_bytes() == as_binary("in.pbtxt")
    assert text_format.Parse(piped, tf.compat.v1.GraphDef()) == tf.compat.v1.GraphDef.FromString(
        as_binary("in.pbtxt")
    )


def test_no_passes_change_nothing():
    assert tool.optimize(GRAPH, "--passes=")[0] == GRAPH


def test_other_kinds_of_message(folder):
    meta_graph = tf.compat.v1.MetaGraphDef(graph_def=GRAPH)
    meta_graph.collection_def["kept"].node_list.value.append("map/Shape:0")
    (folder / "in.meta").write_bytes(meta_graph.SerializeToString())
    succeed("--input=in.meta", "--output=out.pb", "--message=MetaGraphDef", "--fetch=input_0")
    kept = tf.compat.v1.MetaGraphDef.FromString((folder / "out.pb").read_bytes()).graph_def
    assert {node.name for node in kept.node} == {"input_0", "map/Shape"}

    outer = tf.function(lambda x: tf.map_fn(tf.sin, x))
    library = running.graph_of(outer, X).library
    (folder / "library.pb").write_bytes(library.SerializeToString())
    done = succeed("--input=library.pb", "--output=out.pb", "--message=FunctionDefLibrary")
    assert b"fully hoisted" in done.stderr
    assert len(type(library).FromString((folder / "out.pb").read_bytes()).function) == 1


AS_PEOPLE_SAVE_THEM = {
    "crlf.pbtxt": TEXT.replace("\n", "\r\n").encode(),
    "bom.textproto": TEXT.encode("utf-8-sig"),
    "comments.txtpb": ("# A graph.\n" + TEXT.replace("{\n", "{  # here\n")).encode(),
    "brackets.pbtxt": text_format.MessageToString(GRAPH, pointy_brackets=True).encode(),
    "lists.pbtxt": text_format.MessageToString(GRAPH, use_short_repeated_primitives=True).encode(),
    "UPPER.PB": GRAPH.SerializeToString(),
    "mon modèle 模型.pbtxt": TEXT.encode(),
}


@pytest.mark.parametrize("name", AS_PEOPLE_SAVE_THEM)
def test_files_as_people_save_them(folder, name):
    (folder / name).write_bytes(AS_PEOPLE_SAVE_THEM[name])
    assert as_binary(name) == as_binary("in.pbtxt")


WRONG_FILES = [
    ("typo.pbtxt", b'node {\n  name: "a"\n  op 5\n}', "typo.pbtxt:3:6"),
    ("newer.pbtxt", b"node { shiny: 1 }", '"shiny"'),
    ("newer.pbtxt", b"node { shiny: 1 }", "use the binary form"),
    ("binary.pbtxt", GRAPH.SerializeToString(), "binary"),
    ("text.pb", TEXT.encode(), ".pbtxt"),
    ("meta.pb", tf.compat.v1.MetaGraphDef(graph_def=GRAPH).SerializeToString(), "--message"),
    ("meta.pbtxt", b"graph_def {}", "--message"),
    ("model.pb", b"\x1c\0\0\0TFL3\x14\0", "TensorFlow Lite"),
    ("empty.pb", b"", "empty"),
    ("empty.pbtxt", b"# Nothing.\n", "empty"),
    ("graph.json", b"{}", "does not tell the format"),
    ("dangling.pbtxt", b'node { name: "a\\033[2J" op: "NoOp" input: "^b" }', "'a\\033[2J'"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), WRONG_FILES, ids=[w[2] for w in WRONG_FILES]
)
def test_wrong_files(folder, name, content, message):
    (folder / name).write_bytes(content)
    (folder / "out.pb").write_text("old")
    done = tool.run(f"--input={name}", "--output=out.pb")
    assert (done.returncode, (folder / "out.pb").read_text()) == (1, "old")
    assert name in done.stderr.decode()
    assert message in done.stderr.decode()


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--passes=nope", "no pass named 'nope'"),
        ("--fetch=nope", "cannot fetch 'nope'"),
        ("--message=Nope", "not 'Nope'"),
        ("--leftover=nope", "not 'nope'"),
        ("--nope", "nope"),
        ("stray", "unexpected argument"),
        ("--input=missing.pb", "cannot read missing.pb"),
        ("--report=missing/report.json", "cannot write missing/report.json"),
        ("--feed=x=x.npy", "needs --verify"),
    ],
)
def test_bad_flags(folder, flag, message):
    done = tool.run("--input=in.pbtxt", "--output=out.pb", flag)
    assert done.returncode == 1
    assert message in done.stderr.decode()
    assert not (folder / "out.pb").exists()


def test_a_file_over_the_limit(folder):
    with open(folder / "huge.pb", "wb") as file:
        file.truncate(2**31)
    done = tool.run("--input=huge.pb", "--output=out.pb")
    assert (done.returncode, b"over 2 GB" in done.stderr) == (1, True)


def test_strict_writes_nothing(folder):
    before = set(folder.iterdir())
    done = tool.run("--input=stubborn.pb", "--output=out.pb", "--strict", "--report=report.json")
    assert done.returncode == 2
    assert b"SerializeTensor" in done.stderr
    assert set(folder.iterdir()) == before


def test_a_write_that_fails_leaves_the_old_output(folder):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = tool.run("--input=in.pbtxt", "--output=in.pbtxt", preexec_fn=limit_file_size)
    assert (done.returncode, b"cannot write in.pbtxt" in done.stderr) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_kill_in_mid_write_leaves_the_old_output(folder):
    def die_after_100_bytes():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    done = tool.run("--input=in.pbtxt", "--output=in.pbtxt", preexec_fn=die_after_100_bytes)
    assert done.returncode == -signal.SIGXFSZ
    assert (folder / "in.pbtxt").read_text() == TEXT


def test_progress_shows_only_on_a_terminal():
    command = [tool.TOOL, "--input=-", "--output=-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    piped = subprocess.Popen(command, **pipes, stderr=subprocess.PIPE)
    screen, terminal = os.openpty()
    watched = subprocess.Popen(command, **pipes, stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"2 s: reading" not in shown:
        shown += os.read(screen, 100)
    watched.communicate(TEXT.encode())
    assert piped.communicate(TEXT.encode())[1].startswith(b"StatelessWhile")
    assert b"\r\033[KStatelessWhile" in os.read(screen, 1000)
    os.close(screen)


def test_a_closed_pipe_is_an_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [tool.TOOL, "--input=in.pbtxt", "--output=-"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, b"cannot write standard output" in done.stderr) == (1, True)


def test_input_and_output_may_be_one_file(folder):
    expected = succeed("--input=in.pbtxt", "--output=-").stdout
    succeed("--input=in.pbtxt", "--output=in.pbtxt")
    assert (folder / "in.pbtxt").read_bytes() == expected


def test_unknown_fields_pass_through():
    extra = b"\xa2\x06\x03new"
    graph = tf.compat.v1.GraphDef.FromString(GRAPH.SerializeToString() + extra)
    graph.node[0].MergeFromString(extra)
    assert tool.optimize(graph)[0].SerializeToString().count(extra) == 2


def test_report(folder):
    succeed("--input=stubborn.pb", "--output=out.pb", "--report=report.json")
    report = json.loads((folder / "report.json").read_text())
    (loop,) = report["loops"]
    assert (report["version"], loop["name"], loop["outcome"]) == (1, "map/while", "partly_hoisted")
    assert "map/while/mul" in [node["name"] for node in loop["hoisted"]]
    assert [(n["op"], n["reason"]) for n in loop["left"]] == [
        ("SerializeTensor", "there is no converter for SerializeTensor")
    ]


def test_names_stay_text(folder):
    name = 'a"]; evil [\\N &lt; \x1b\n模'
    graph = tf.compat.v1.GraphDef.FromString(
        STUBBORN.SerializeToString().replace(b"map/while/mul", b"?" * 13)
    )
    for node in tool.nodes_in(graph):
        node.name = node.name.replace("?" * 13, name) if node.op == "Mul" else node.name
        node.input[:] = [edge.replace("?" * 13 + ":", name + ":") for edge in node.input]
    _, summary = tool.optimize(graph, "--report=report.json", "--dot=graph.dot")
    assert "\x1b" not in summary
    assert name in [
        node["name"]
        for node in json.loads((folder / "report.json").read_text())["loops"][0]["hoisted"]
    ]
    assert r"a\"]; evil [\\N &amp;lt; \\033\\n模" in (folder / "graph.dot").read_text()


def test_drawing(folder):
    succeed("--input=stubborn.pb", "--output=out.pb", "--dot=graph.dot")
    lines = (folder / "graph.dot").read_text().splitlines()

    def color(op):
        return next(line for line in lines if f'label="{op}\\n' in line).split("fillcolor=")[1]

    assert len({color("Placeholder"), color("Mul"), color("SerializeTensor")}) == 3
    assert sum(line.startswith("subgraph cluster") for line in lines) == 2


def test_information():
    assert b"--batch_function" in succeed("--help").stdout
    assert succeed("--version").stdout.startswith(b"optimize_graph")
    assert b"\nvectorize\t" in succeed("--list_passes").stdout
    assert b"\nReshape\tthe shape is uniform" in succeed("--list_ops").stdout
