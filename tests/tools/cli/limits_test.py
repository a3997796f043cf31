"""Small files that claim much are refused, or handled, within 2 GB of memory."""

import resource

import pytest

from tests.support import tool

FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
X = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }'
MILLION = 10**6


def run(text, memory=2**31):
    return tool.run(
        "--input=-",
        "--output=-",
        stdin=text.encode(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)),
    )


def unpack(name, count):
    num = f'attr {{ key: "num" value {{ i: {count} }} }}'
    return f'{{ name: "{name}" op: "Unpack" input: "x" {FLOAT} {num} }}'


def function(name, nodes, result):
    """A function from the float "x" to one float."""
    return f"""function {{
      signature {{
        name: "{name}"
        input_arg {{ name: "x" type: DT_FLOAT }} output_arg {{ name: "y" type: DT_FLOAT }}
      }}
      {" ".join(f"node_def {node}" for node in nodes)}
      ret {{ key: "y" value: "{result}" }}
    }}"""


def library(*functions):
    return f"library {{ {''.join(functions)} }}"


def map_of(body):
    return f"""{{
      name: "map" op: "MapDefun" input: "x"
      attr {{ key: "f" value {{ func {{ name: "{body}" }} }} }}
      attr {{ key: "Targuments" value {{ list {{ type: DT_FLOAT }} }} }}
      attr {{ key: "output_types" value {{ list {{ type: DT_FLOAT }} }} }}
      attr {{ key: "output_shapes" value {{ list {{ shape {{ unknown_rank: true }} }} }} }}
    }}"""


def nest(depth, nodes_around, result):
    """A map over functions f0, f1..., each of which uses the next."""
    levels = [function(f"f{i}", nodes_around(f"f{i + 1}"), result) for i in range(depth)]
    last = function(f"f{depth}", [f'{{ name: "n" op: "Sin" input: "x" {FLOAT} }}'], "n:y:0")
    return f"{X} node {map_of('f0')} {library(*levels, last)}"


def call(name, callee, argument):
    return f'{{ name: "{name}" op: "{callee}" input: "{argument}" }}'


def branch_to(callee):
    return [
        f"""{{
          name: "if" op: "StatelessIf" input: ["x", "x"]
          attr {{ key: "Tcond" value {{ type: DT_FLOAT }} }}
          attr {{ key: "Tin" value {{ list {{ type: DT_FLOAT }} }} }}
          attr {{ key: "Tout" value {{ list {{ type: DT_FLOAT }} }} }}
          attr {{ key: "then_branch" value {{ func {{ name: "{callee}" }} }} }}
          attr {{ key: "else_branch" value {{ func {{ name: "{callee}" }} }} }}
        }}"""
    ]


REFUSED = {
    "two billion outputs": (f"{X} node {unpack('u', 2 * 10**9)}", "0 to 1048576"),
    "many long lists": (
        X + "".join(f"node {unpack(f'u{i}', MILLION)}" for i in range(2000)),
        "node 'u2': with it, the graph's lists of tensors hold more than",
    ),
    "outputs of unknown ops": (
        "".join(
            f'node {{ name: "a{i}" op: "Odd" }} node {call(f"b{i}", "Odd", f"a{i}:{MILLION}")}'
            for i in range(2000)
        ),
        "lists of tensors hold more than",
    ),
    "edges that are whole lists": (
        library(
            function(
                "f",
                [unpack("u", MILLION), *(call(f"n{i}", "Odd", "u:output") for i in range(2000))],
                "x",
            )
        ),
        "lists of tensors hold more than",
    ),
    "deep maps": (nest(2000, lambda f: [map_of(f)], "map:output:0"), "nested more than 32 deep"),
    "nested messages": (
        "node { " + 'attr { key: "f" value { func { ' * 50_000,
        "too deep",
    ),
}

HANDLED = {
    "calls that double": nest(60, lambda f: [call("a", f, "x"), call("b", f, "a:y:0")], "b:y:0"),
    "deep calls": nest(20_000, lambda f: [call("a", f, "x")], "a:y:0"),
    "maps within the limit": nest(31, lambda f: [map_of(f)], "map:output:0"),
    "branches within the limit": nest(45, branch_to, "if:output:0"),
    "deep branches": nest(2000, branch_to, "if:output:0"),
    "a huge constant": f"{X} node {map_of('f')}"
    + library(
        function(
            "f",
            [
                """{ name: "c" op: "Const" attr { key: "dtype" value { type: DT_INT32 } }
                 attr { key: "value" value { tensor {
                   dtype: DT_INT32 tensor_shape { dim { size: 4000000000 } } int_val: 1
                 } } } }""",
                f'{{ name: "r" op: "Reshape" input: ["x", "c:output:0"] {FLOAT} }}',
            ],
            "r:output:0",
        )
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(case):
    text, message = REFUSED[case]
    done = run(text)
    assert (done.returncode, done.stdout) == (1, b"")
    assert message in done.stderr.decode()


@pytest.mark.parametrize("case", HANDLED)
def test_handled(case):
    done = run(HANDLED[case])
    assert done.returncode == 0, done.stderr.decode()[-1000:]
    assert b'name: "map"' in done.stdout


def test_running_out_of_memory_is_an_error():
    done = run("node {}" * (4 * MILLION), memory=2**28)
    assert (done.returncode, done.stderr) == (1, b"optimize_graph: out of memory\n")
