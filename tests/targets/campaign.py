"""Exports many random bodies, or all cases of the converters, before and after their rewrite."""

import argparse
import functools
import sys

from tests.random_bodies import campaign
from tests.targets import subjects


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=["gpu", "xla", "tflite", "onnx"])
    parser.add_argument("--cases", action="store_true", help="numbers of cases, and not seeds")
    campaign.add_arguments(parser, first=0)
    args = parser.parse_args()
    compare = subjects.compare_case if args.cases else subjects.compare_body
    return campaign.run_all(functools.partial(compare, args.target), args)


if __name__ == "__main__":
    sys.exit(main())
