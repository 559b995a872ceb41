"""Writes the peers' scores of simulated rows, for `detectors/tests/novelty.rs`."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from peers.rows import simulated
from peers.theirs import MODELS, TOLERANCES, Theirs, exact_scores

TRAINING, PROBES, SEEDS = 150, 40, 200

training, probes = (rows.round(9) for rows in simulated(TRAINING, PROBES))
references = {"training": training.tolist(), "probes": probes.tolist(), "scores": {}, "aucs": {}}
for name in MODELS:
    peer, aucs = Theirs(name), []
    if name in TOLERANCES:
        exact = exact_scores(name, training, probes).round(9)
        scores = [score if np.isfinite(score) else None for score in exact]
        references["scores"][name] = [TOLERANCES[name], scores]
        continue
    for seed in range(SEEDS):
        peer.fit(training, seed)
        aucs.append(roc_auc_score(np.arange(PROBES) % 2, peer.scores(probes)))
    references["aucs"][name] = round(np.mean(aucs), 4)
Path(sys.argv[1]).write_text(json.dumps(references, separators=(",", ":")) + "\n")
