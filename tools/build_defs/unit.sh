#!/usr/bin/env bash
# Prints the .cc files among FILES as one. Fails if any of FILES includes a
# header of Hoist's from outside PACKAGES, unless that is "*".
# Usage: unit.sh 'PACKAGES' FILES...
set -euo pipefail

packages=$1
shift
if [[ $packages != '*' ]] &&
  grep -Hn '^#include "hoist/' "$@" | grep -Ev "\"hoist/(${packages// /|})/[^/]*\"" >&2; then
  echo "The package of these headers is not among the deps." >&2
  exit 1
fi

for file; do
  if [[ $file == *.cc ]]; then
    echo "#line 1 \"$file\""
    cat "$file"
  fi
done
