"""Times contenders side by side."""

import collections
import statistics
import time
from collections.abc import Callable, Iterable, Mapping


def race(contenders: Mapping[str, Callable[[], object]], rounds: int = 9) -> dict[str, float]:
    """The median seconds of a call. The contenders take turns, so a slow moment hits them all."""
    samples = collections.defaultdict(list)
    for run in contenders.values():
        run()
    for _ in range(rounds):
        for name, run in contenders.items():
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < 0.03:
                run()
                calls += 1
            samples[name].append(elapsed / calls)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def print_row(*cells: object) -> None:
    """A row of a Markdown table."""
    texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def mean_ratio(ratios: Iterable[float]) -> float:
    return statistics.geometric_mean(ratios)
