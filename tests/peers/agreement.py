"""Compares each detector's scores with its peer's, on recorded walks. Fails if they differ."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from bench.table import VERDICTS, markdown
from peers import ours
from peers.rows import Array, scaled
from peers.theirs import MODELS, TOLERANCES, Theirs, exact_scores

# Each column, and the step that it is recorded in.
COLUMNS = dict.fromkeys(["roll_deg", "pitch_deg", "yaw_deg"], 0.1) | dict.fromkeys(
    ["ax_g", "ay_g", "az_g"], 0.001
)
TRAINING, PROBES = 2000, 500
AUC_TOLERANCE = 0.01
# Training rows and seeds. The networks' peers are slow, and their AUC varies most with the seed.
TRIALS = {"deep-svdd": (256, 10), "autoencoder": (1000, 10)}
USUAL_TRIAL = (TRAINING, 5)


@dataclass(frozen=True)
class Task:
    """One person's rows, and probes: other rows of theirs, and then as many of other people's."""

    training: Array
    probes: Array


def walks(person: Path, rng: np.random.Generator) -> Array:
    """In random order, with noise below the last digit so that no two distances tie."""
    tables = [
        np.genfromtxt(path, delimiter=",", names=True) for path in sorted(person.glob("*wlk*"))
    ]
    rows = np.vstack([np.column_stack([table[name] for name in COLUMNS]) for table in tables])
    return rng.permutation(rows + rng.uniform(-0.5, 0.5, rows.shape) * list(COLUMNS.values()))


def read_tasks(folder: Path) -> list[Task]:
    rng = np.random.default_rng(1)
    people = [walks(path, rng) for path in sorted({each.parent for each in folder.glob("*/*wlk*")})]
    if len(people) < 2 or min(map(len, people)) < TRAINING + PROBES:
        sys.exit(
            f"{folder} needs two people's folders with {TRAINING + PROBES} rows in *wlk* files"
        )
    tasks = []
    for own in people:
        others = rng.choice(np.vstack([rows for rows in people if rows is not own]), PROBES)
        tasks.append(Task(*scaled(own[:TRAINING], np.vstack([own[-PROBES:], others]))))
    return tasks


def gaps(a: Array, b: Array) -> Array:
    """Equal infinities do not differ."""
    return np.abs(np.subtract(a, b, where=a != b, out=np.zeros_like(a)))


def compare_scores(our: ours.Ours, tasks: list[Task]) -> tuple[str, bool]:
    peer, tolerance = Theirs(our.name), TOLERANCES[our.name]
    found = []
    for task in tasks:
        for side in (our, peer):
            side.fit(task.training, 1)
        exact = exact_scores(our.name, task.training, task.probes)
        found.append([our.scores(task.probes), peer.scores(task.probes), exact])
    own, theirs, exact = np.hstack(found)
    largest, is_off = gaps(own, exact).max(), gaps(theirs, exact) > tolerance
    text = f"{gaps(own, theirs).max():.1e} from the peer"
    if is_off.any():
        text += (
            f", {largest:.1e} from exact scores, which the peer misses on {is_off.sum()} of"
            f" {len(own):,} rows (scores from {exact[is_off].min():.3g} up)"
        )
    return text, largest <= tolerance


def compare_aucs(our: ours.Ours, tasks: list[Task]) -> tuple[str, bool]:
    count, seeds = TRIALS.get(our.name, USUAL_TRIAL)

    def auc(side: ours.Ours | Theirs, task: Task, seed: int) -> float:
        side.fit(task.training[:count], seed)
        return float(roc_auc_score(np.repeat([0, 1], PROBES), side.scores(task.probes)))

    trials = list(enumerate(tasks * seeds))
    own, theirs = (
        np.array([auc(side, task, seed) for seed, task in trials])
        for side in (our, Theirs(our.name))
    )
    gap, error = (own - theirs).mean(), (own - theirs).std(ddof=1) / np.sqrt(len(trials))
    text = f"AUC {own.mean():.4f} against {theirs.mean():.4f}: {gap:+.4f} ± {error:.4f}"
    return f"{text} over {len(trials)} fits", abs(gap) <= AUC_TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(prog="agreement", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder of recordings for each person")
    parser.add_argument("--measure", required=True, type=Path, help="runs our detectors")
    parser.add_argument("--detectors", nargs="+", choices=MODELS, default=MODELS)
    options = parser.parse_args()

    tasks = read_tasks(options.folder)
    lines = [["Detector", "Result", "Target", "Met"]]
    for name in options.detectors:
        compare = compare_scores if name in TOLERANCES else compare_aucs
        with ours.start(options.measure, name) as our:
            text, is_met = compare(our, tasks)
        lines.append([name, text, f"{TOLERANCES.get(name, AUC_TOLERANCE):g}", VERDICTS[is_met]])
        print("Measured:", *lines[-1], file=sys.stderr)
    print(f"{len(tasks)} people\n\n{markdown(lines)}")
    return int(any(line[-1] == VERDICTS[False] for line in lines))


sys.exit(main())
