"""What the optimizer did, and why it did no more."""

import dataclasses
import json
from typing import Literal


class LoopWarning(UserWarning):
    """Some work still runs once for each row."""


@dataclasses.dataclass(frozen=True)
class Node:
    """A node of a loop's body. One that is left in the loop has a reason, and is a `cause` unless
    it only depends on one. One that is hoisted may be `compiled`, or have a reason why not."""

    name: str
    op: str
    function: str
    reason: str = ""
    cause: bool = False
    advice: str = ""
    location: str = ""
    compiled: bool = False


@dataclasses.dataclass(frozen=True)
class Estimate:
    """What the cost model expects for a batch of `rows`. The bytes are those of intermediates."""

    rows: int
    seconds_before: float
    seconds_after: float
    bytes_before: float
    bytes_after: float


@dataclasses.dataclass(frozen=True)
class Loop:
    """A loop of the input. One that is unchanged has a reason. A `sequential` one is no loop over
    rows, so there was nothing to batch. A `preferred` one could be batched, and is expected
    to be faster as it is. `notes` say what is not run on the whole batch."""

    name: str
    op: str
    function: str
    outcome: Literal["hoisted", "partly_hoisted", "unchanged"]
    hoisted: tuple[Node, ...]
    left: tuple[Node, ...]
    reason: str = ""
    advice: str = ""
    location: str = ""
    sequential: bool = False
    notes: tuple[str, ...] = ()
    estimate: Estimate | None = None
    preferred: bool = False


@dataclasses.dataclass(frozen=True)
class Report:
    loops: tuple[Loop, ...]
    # What the command prints, and what it writes for --report and --dot.
    summary: str
    json: str = dataclasses.field(repr=False)
    dot: str = dataclasses.field(repr=False)

    @property
    def has_loops(self) -> bool:
        """Whether any loop remains that is not preferred."""
        return any(loop.outcome != "hoisted" and not loop.preferred for loop in self.loops)

    def __str__(self) -> str:
        return self.summary


def parse_report(text: str, summary: str, dot: str) -> Report:
    loops = json.loads(text)["loops"]
    for loop in loops:
        for nodes in ("hoisted", "left"):
            loop[nodes] = tuple(Node(**node) for node in loop[nodes])
        loop["notes"] = tuple(loop["notes"])
        if "estimate" in loop:
            loop["estimate"] = Estimate(**loop["estimate"])
    return Report(tuple(Loop(**loop) for loop in loops), summary, text, dot)
