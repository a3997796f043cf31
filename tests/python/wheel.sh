#!/usr/bin/env bash
# Builds the wheel and tries it outside the checkout: without TensorFlow, and
# then with the pinned one, or with the packages that are given as arguments.
# Usage: tests/python/wheel.sh [tensorflow-cpu]
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
python=$("$root/tools/environment" test)/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$python" -m pip wheel --quiet --no-deps "$root"
mkdir tests
cp -r "$root/examples" .
cp -r "$root/tests/python" "$root/tests/support" tests

"$python" -m venv bare
bare/bin/pip install --quiet --no-index hoist-*.whl
bare/bin/optimize_graph --input=examples/branches.pbtxt --output=out.pb --strict
bare/bin/python -c "import hoist; hoist.optimize(open('out.pb', 'rb').read())"
if ldd bare/lib/*/site-packages/hoist/{*.so,optimize_graph} | grep -F "$("$root/tools/environment" build)"; then
  echo "The wheel needs the build environment." >&2
  exit 1
fi

if (($# > 0)); then
  "$python" -m venv full
  full/bin/pip install --quiet "$@" attrs hypothesis pytest
else
  "$python" -m venv --system-site-packages full
fi
full/bin/pip install --quiet --no-index hoist-*.whl
full/bin/python -c "import tensorflow as tf; print('TensorFlow', tf.__version__)"
HOIST_TOOL=full/bin/optimize_graph full/bin/python -m pytest -q tests/python/*_test.py
