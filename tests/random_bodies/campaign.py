"""Compares many random bodies. Workers are processes, so a crash or a hang is a finding too."""

import argparse
import collections
import concurrent.futures
import functools
import gc
import multiprocessing
import os
import sys

from tests.random_bodies import compare, generator, irregular, loops

SECONDS_FOR_A_BODY = 120
# TensorFlow keeps something of every graph, and slows down.
BODIES_FOR_A_PROCESS = 100


def _compare(seed, on_step):
    if seed >= loops.FIRST_SEED:
        return loops.compare(seed)
    if seed >= irregular.FIRST_SEED:
        return irregular.compare(seed)
    return compare.compare(seed, on_step)


def _work(judge, seeds, pipe):
    gc.disable()
    for seed in seeds:
        try:
            pipe.send(judge(seed, pipe.send))
        except Exception as error:
            text = " ".join(str(error).split())
            print(
                f"seed {seed}: {type(error).__name__}: {text[:300]} {text[300:][-300:]}", flush=True
            )
            pipe.send(["FAILED"])


def _kinds(pipe, seed):
    """What the worker says of `seed`, and whether it is still of use."""
    step = "TensorFlow"
    try:
        while pipe.poll(SECONDS_FOR_A_BODY):
            if isinstance(step := pipe.recv(), list):
                return step, True
        end = "hangs"
    except EOFError:
        end = "crashes"
    print(f"seed {seed}: {step} {end}", flush=True)
    return [f"{step} {end}" if step.endswith("original") else "FAILED"], False


def run(judge, seeds):
    counts = collections.Counter()
    seeds = collections.deque(seeds)
    while seeds:
        pipe, their_end = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=_work, args=(judge, list(seeds), their_end))
        worker.start()
        their_end.close()
        is_alive = True
        while seeds and is_alive:
            kinds, is_alive = _kinds(pipe, seeds.popleft())
            counts.update(kinds)
        worker.kill()
        worker.join()
    return counts


def add_arguments(parser, first):
    parser.add_argument("--first", type=int, default=first, help="a seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())


def run_all(judge, args):
    """`judge` takes a seed and a function that it tells each step, and lists kinds of case."""
    # Workers are forked with TensorFlow imported, and before it has started a thread.
    multiprocessing.set_start_method("fork")
    gc.freeze()
    seeds = range(args.first, args.first + args.count)
    shares = [seeds[i:][:BODIES_FOR_A_PROCESS] for i in range(0, len(seeds), BODIES_FOR_A_PROCESS)]
    counts = collections.Counter()
    with concurrent.futures.ProcessPoolExecutor(args.jobs) as pool:
        for share, found in zip(
            shares, pool.map(functools.partial(run, judge), shares), strict=True
        ):
            counts += found
            print(f"up to seed {share[-1]}: {dict(sorted(counts.items()))}", flush=True)
    return 1 if counts["FAILED"] else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, generator.FIRST_WITH_EDGES)
    return run_all(_compare, parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
