"""Rows to fit and to score."""

from typing import Any, TypeAlias

import numpy as np
from sklearn.preprocessing import MinMaxScaler

# NumPy's own types are not installed where this is checked.
Array: TypeAlias = Any

WIDTH, POSTURES = 6, 4


def scaled(training: Array, probes: Array) -> tuple[Array, Array]:
    """Both, on the scale that takes the training rows to between 0 and 1."""
    scaler = MinMaxScaler().fit(training)
    return scaler.transform(training), scaler.transform(probes)


def simulated(count: int, probe_count: int) -> tuple[Array, Array]:
    """Training rows in overlapping clusters, and probes of which every second one is shifted."""
    rng = np.random.default_rng(1)
    centres = rng.normal(0, 1.5, (POSTURES, WIDTH))
    shapes = rng.normal(0, 0.4, (POSTURES, WIDTH, WIDTH))
    postures = rng.choice(POSTURES, count + probe_count, p=[0.4, 0.3, 0.2, 0.1])
    noise = rng.normal(size=(len(postures), WIDTH))
    rows = centres[postures] + np.einsum("rij,rj->ri", shapes[postures], noise)
    training, probes = scaled(rows[:count], rows[count:])
    probes[1::2] += rng.normal(0, 0.2, probes[1::2].shape)
    return training, probes
