"""Writes docs/ops.md from the registry of converters.

Usage: tools/bazel run //tools:generate_op_table -- "$PWD/docs/ops.md"
"""

import collections
import pathlib
import subprocess
import sys

PAGE = """# Supported ops

{count} ops have a converter. This page is generated from the registry, which `--list_ops` prints.

An operand is *uniform* if all rows share it. An op whose operands are all uniform needs no
converter, and runs once. Some converters also need to know a rank or a size; the report says so.

| Condition | Ops |
|---|---|
{rows}

## Rows of their own sizes

This is what `--list_irregular_ops` prints. Any op that is not in the first three lines leaves
[such rows](promises.md#sizes-that-differ-by-row) in a loop. An op that takes packed rows takes
padded ones too, if only their first axis varies. An op that does not take them along some axis,
such as an FFT along the one that varies, says so in the report.

| The op | Ops |
|---|---|
{irregular}

The last line lifts the conditions above on sizes, counts and shapes: those may differ by row, if
the ranks are known.

## Left out

`tf.vectorized_map` has converters for these, and Hoist leaves them in a loop:

- the XLA-only ops;
- the Stack and TensorArray ops of TensorFlow 1, and Print;
- the stateless gamma, Poisson, binomial, multinomial and truncated normal ops, which
  `tf.vectorized_map` only loops over too.
"""


FORMS = {
    "padded,packed": "Takes them padded or packed",
    "padded": "Takes them padded, along any axes",
    "packed": "Takes them packed, along axis 0",
}


def listing(flag: str) -> list[str]:
    return subprocess.check_output(["tools/optimize_graph", flag], text=True).splitlines()


def irregular_rows() -> str:
    ops = [line.split("\t") for line in listing("--list_irregular_ops")]
    groups = {title: [op for op, forms, _ in ops if forms == key] for key, title in FORMS.items()}
    groups["Makes them from rows of one size"] = [op for op, _, source in ops if source]
    return "\n".join(
        f"| {title} | {', '.join(f'`{op}`' for op in names)} |" for title, names in groups.items()
    )


def generate() -> str:
    lines = listing("--list_ops")
    ops = collections.defaultdict(list)
    for line in lines:
        op, _, condition = line.partition("\t")
        ops[condition].append(f"`{op}`")
    groups = sorted(ops.items(), key=lambda group: (bool(group[0]), group[1]))
    rows = [f"| {condition or 'None'} | {', '.join(names)} |" for condition, names in groups]
    return PAGE.format(count=len(lines), rows="\n".join(rows), irregular=irregular_rows())


if __name__ == "__main__":
    pathlib.Path(sys.argv[1]).write_text(generate())
