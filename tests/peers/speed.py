"""Times each detector beside its peer, on simulated rows. Fails if a target is missed."""

import argparse
import itertools
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.table import VERDICTS, duration, markdown
from peers import ours
from peers.rows import simulated
from peers.theirs import MODELS, Theirs

SIZES = [500, 5_000, 50_000]
FEW, MANY, BATCHES = 60, 10_000, 20
# How many times as fast as the peer.
TARGETS = {"Fit": 2, f"Score {FEW}": 10, f"Score {MANY:,}": 3}
MAX_REPEATS, ENOUGH_SECONDS = 5, 1.0
# What the process may hold at most: a fixed amount, and so much for each training row.
BASE_BYTES, ROW_BYTES = 8e6, 1000


def least(*runs: Callable[[], float]) -> list[float]:
    """Each one's least time. They take turns, so that all meet the same load."""
    rounds: list[list[float]] = []
    while len(rounds) < MAX_REPEATS and (len(rounds) < 1 or sum(rounds[-1]) < ENOUGH_SECONDS):
        rounds.append([run() for run in runs])
    return [min(times) for times in zip(*rounds, strict=True)]


def compare(measure: Path, name: str, size: int) -> list[str]:
    training, probes = simulated(size, MANY)
    with ours.start(measure, name) as our:
        sides = (our, Theirs(name))
        for side in sides:
            # A first fit also loads code.
            side.fit(training[:FEW], 1)
        times = [
            least(*(partial(side.fit, training, 1) for side in sides)),
            least(*(partial(side.time_scores, probes[: FEW * BATCHES], FEW) for side in sides)),
            least(*(partial(side.time_scores, probes, MANY) for side in sides)),
        ]
        peak = our.peak_bytes()
    is_fast = all(
        peer >= own * target for (own, peer), target in zip(times, TARGETS.values(), strict=True)
    )
    cells = [f"{peer / own:.1f}x ({duration(own)})" for own, peer in times]
    is_met = is_fast and peak <= BASE_BYTES + ROW_BYTES * size
    return [name, f"{size:,}", *cells, f"{peak / 1e6:.0f} MB", VERDICTS[is_met]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="speed", description=__doc__)
    parser.add_argument("--measure", required=True, type=Path, help="runs our detectors")
    parser.add_argument("--detectors", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="training rows")
    options = parser.parse_args()

    headings = [f"{what} (target {target}x)" for what, target in TARGETS.items()]
    lines = [["Detector", "Rows", *headings, "Peak memory", "Met"]]
    for name, size in itertools.product(options.detectors, options.sizes):
        lines.append(compare(options.measure, name, size))
        print("Measured:", *lines[-1], file=sys.stderr)
    print(f"Times the peer's speed, and our CPU time, on simulated rows\n\n{markdown(lines)}")
    return int(any(line[-1] == VERDICTS[False] for line in lines))


sys.exit(main())
