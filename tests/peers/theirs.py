"""The detectors of scikit-learn, or else of PyOD, set as in the paper's Table 1."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from pyod.models.auto_encoder import AutoEncoder
from pyod.models.deep_svdd import DeepSVDD
from pyod.models.knn import KNN
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.covariance import MinCovDet
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture
from sklearn.neighbors import KernelDensity, LocalOutlierFactor
from sklearn.svm import OneClassSVM
from torch import nn

from peers.rows import Array

CLEAN, DIRTY = 0.00001, 0.1

warnings.simplefilter("ignore", ConvergenceWarning)


class MirroredAutoEncoder(AutoEncoder):
    """PyOD's own would not repeat the innermost layer, as the paper's does."""

    def build_model(self) -> None:
        layers, inputs = [], self.feature_size
        for units in (16, 8, 8, 16):
            layers += [nn.Linear(inputs, units), nn.ReLU()]
            inputs = units
        self.model = nn.Sequential(*layers, nn.Linear(inputs, self.feature_size))


# From the number of columns and a seed.
MODELS: dict[str, Callable[[int, int], Any]] = {
    "ocsvm": lambda *_: OneClassSVM(nu=0.01, gamma=0.07),
    "lof": lambda *_: LocalOutlierFactor(20, algorithm="kd_tree", metric="chebyshev", novelty=True),
    "knn": lambda *_: KNN(CLEAN, 5, "largest", algorithm="ball_tree", metric="chebyshev"),
    "deep-svdd": lambda width, seed: DeepSVDD(
        width, hidden_neurons=[8, 4], contamination=CLEAN, verbose=0, random_state=seed
    ),
    "gaussian-kde": lambda *_: KernelDensity(bandwidth=0.1, kernel="gaussian", metric="chebyshev"),
    "parzen-kde": lambda *_: KernelDensity(bandwidth=0.4, kernel="tophat", metric="chebyshev"),
    "bgmm": lambda _, seed: BayesianGaussianMixture(n_components=4, random_state=seed),
    "isolation-forest": lambda _, seed: IsolationForest(
        n_estimators=90, contamination=DIRTY, random_state=seed
    ),
    "mcd": lambda _, seed: MinCovDet(random_state=seed),
    "autoencoder": lambda _, seed: MirroredAutoEncoder(DIRTY, verbose=0, random_state=seed),
    "knn-outlier": lambda *_: KNN(DIRTY, 20, "median", algorithm="ball_tree", metric="manhattan"),
}

# How near the scores of the detectors that draw no random numbers must be.
TOLERANCES = {"ocsvm": 1e-3} | dict.fromkeys(
    ["lof", "knn", "gaussian-kde", "parzen-kde", "knn-outlier"], 1e-6
)


class Theirs:
    """A peer whose scores, like ours, are higher for stranger rows."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, rows: Array, seed: int) -> float:
        """Returns the CPU seconds."""
        self.model = MODELS[self.name](rows.shape[1], seed)
        start = time.thread_time()
        self.model.fit(rows)
        return time.thread_time() - start

    def scores(self, rows: Array) -> Array:
        match self.name:
            case "ocsvm":
                return -self.model.decision_function(rows)
            case "mcd":
                return self.model.mahalanobis(rows)
            case "knn" | "knn-outlier" | "deep-svdd" | "autoencoder":
                return self.model.decision_function(rows)
        return -self.model.score_samples(rows)

    def time_scores(self, rows: Array, batch: int) -> float:
        """The mean CPU seconds for a batch."""
        batches = np.split(rows, len(rows) // batch)
        start = time.thread_time()
        for each in batches:
            self.scores(each)
        return (time.thread_time() - start) / len(batches)


def exact_scores(name: str, training: Array, probes: Array) -> Array:
    """A deterministic peer's scores, without the errors that it accepts for the sake of speed."""
    peer = Theirs(name)
    peer.fit(training, 0)
    if name == "ocsvm":
        # By default it stops 1e-3 from the optimum, which is all the difference that is allowed.
        peer.model.set_params(tol=1e-7).fit(training)
    if not isinstance(peer.model, KernelDensity):
        return peer.scores(probes)
    # Its tree subtracts bounds from each other, which leaves only rounding far from the rows.
    distances = cdist(probes, training, "chebyshev") / peer.model.bandwidth
    logs = -(distances**2) / 2 if name == "gaussian-kde" else np.where(distances < 1, 0, -np.inf)
    peak = clone(peer.model).fit(training[:1]).score(training[:1])
    return np.log(len(training)) - peak - logsumexp(logs, axis=1)
