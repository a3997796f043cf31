"""Telling the user which work still runs row by row, where it is, and what to do about it."""

import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import NamedTuple

from hoist._report import Loop, LoopWarning, Node, Report

_LIBRARIES = ("hoist", "tensorflow", "keras", "tf_keras")


class Cause(NamedTuple):
    subject: str
    reason: str
    advice: str
    location: str = ""
    # The function of the graph that it lies in.
    function: str = ""

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        return f"{place}{self.subject}, because {self.reason}. {self.advice}".rstrip()


def _to_blame(loop: Loop) -> Sequence[Node | Loop]:
    nodes = [node for node in loop.left if node.cause]
    return nodes if nodes else [loop]


def first_causes(report: Report) -> list[Cause]:
    """What stays for a reason of its own, and not because something else does."""
    return [
        Cause(f"{x.name!r} ({x.op})", x.reason, x.advice, x.location or loop.location, x.function)
        for loop in report.loops
        if loop.outcome != "hoisted" and not loop.sequential and not loop.preferred
        for x in _to_blame(loop)
        if x.reason
    ]


def describe(causes: Iterable[Cause]) -> str:
    return "\n".join(f"  {line}" for line in dict.fromkeys(map(str, causes)))


def _is_users(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    is_generated = os.path.basename(frame.f_code.co_filename).startswith("__autograph_")
    return package not in _LIBRARIES and not is_generated


def warn(headline: str, causes: list[Cause]) -> None:
    """One warning for all `causes`, from the innermost line of the user's that is running."""
    if not causes:
        return
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and not _is_users(frame):
        frame, level = frame.f_back, level + 1
    warnings.warn(f"{headline}\n{describe(causes)}", LoopWarning, stacklevel=level)
