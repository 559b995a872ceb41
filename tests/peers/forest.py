"""Compares our random forest with scikit-learn's, among known typists. Fails if they differ."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import fmean, mode

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score, roc_curve
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from bench.table import VERDICTS, markdown
from peers.rows import Array

COLUMNS = ["down_ms", "up_ms", "x", "y", "area", "pressure"]
TOLERANCE = 0.01


def read(folder: Path) -> tuple[Array, Array]:
    """The entries of the usual length, by key and column, and whose each is."""
    entries = [
        (path.parent.name, [[float(row[name]) for name in COLUMNS] for row in rows])
        for path in sorted(folder.glob("*/*.csv"))
        for _, rows in groupby(csv.DictReader(path.read_text().splitlines()), lambda r: r["entry"])
    ]
    length = mode(len(keys) for _, keys in entries)
    names, keys = zip(*(entry for entry in entries if len(entry[1]) == length), strict=True)
    return np.array(keys), np.unique(names, return_inverse=True)[1]


def theirs(rows: Array, labels: Array) -> dict[str, float]:
    folds = StratifiedKFold(10, shuffle=True, random_state=1)
    forest = RandomForestClassifier(random_state=1)
    chances = cross_val_predict(forest, rows, labels, cv=folds, method="predict_proba")

    def eer(person: int) -> float:
        accepted, found, _ = roc_curve(labels == person, chances[:, person])
        return float(np.interp(1, accepted + found, accepted))

    accuracy = recall_score(labels, chances.argmax(axis=1), average="macro")
    return {"accuracy": accuracy, "eer": fmean(map(eer, range(chances.shape[1])))}


def main() -> int:
    parser = argparse.ArgumentParser(prog="forest", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder of touch entries for each person")
    parser.add_argument("--riskctl", required=True, type=Path)
    options = parser.parse_args()

    with tempfile.NamedTemporaryFile() as report:
        evaluate = ["evaluate", "--signal=password", "--closed-set", "--json", "--report"]
        output = subprocess.check_output([options.riskctl, *evaluate, report.name, options.folder])
    keys, labels = read(options.folder)
    down, up = keys[:, :, 0], keys[:, :, 1]
    timing = np.hstack([up - down, np.diff(down), down[:, 1:] - up[:, :-1]])
    touch = np.hstack([timing, keys[:, :, 2:].reshape(len(keys), -1)])

    lines = [["Features", "Measure", "Ours", "scikit-learn", "Within a point"]]
    for features, rows in (("timing", timing), ("touch", touch)):
        for measure, peer in theirs(rows, labels).items():
            own = json.loads(output)["figures"][features]["random-forest"][measure]["value"]
            verdict = VERDICTS[abs(own - peer) <= TOLERANCE]
            lines.append([features, measure, f"{own:.2%}", f"{peer:.2%}", verdict])
    print(markdown(lines))
    return int(any(line[-1] == VERDICTS[False] for line in lines))


sys.exit(main())
