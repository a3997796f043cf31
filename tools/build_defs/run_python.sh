#!/usr/bin/env bash
# Runs a Python, the first argument, from the root of a target's runfiles.
set -euo pipefail

export PYTHONPATH=$PWD:$PWD/python PYTHONDONTWRITEBYTECODE=1 TF_CPP_MIN_LOG_LEVEL=3
export PYTEST_ADDOPTS="-p no:cacheprovider ${XML_OUTPUT_FILE:+--junitxml=$XML_OUTPUT_FILE}"
exec "$@"
