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

## Left out

`tf.vectorized_map` has converters for these, and Hoist leaves them in a loop:

- the XLA-only ops;
- the Stack and TensorArray ops of TensorFlow 1, and Print;
- the stateless gamma, Poisson, binomial, multinomial and truncated normal ops, which
  `tf.vectorized_map` only loops over too.
"""


def generate() -> str:
    lines = subprocess.check_output(["tools/optimize_graph", "--list_ops"], text=True).splitlines()
    ops = collections.defaultdict(list)
    for line in lines:
        op, _, condition = line.partition("\t")
        ops[condition].append(f"`{op}`")
    groups = sorted(ops.items(), key=lambda group: (bool(group[0]), group[1]))
    rows = [f"| {condition or 'None'} | {', '.join(names)} |" for condition, names in groups]
    return PAGE.format(count=len(lines), rows="\n".join(rows))


if __name__ == "__main__":
    pathlib.Path(sys.argv[1]).write_text(generate())
