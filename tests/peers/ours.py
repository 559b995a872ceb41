"""Our detectors, run by `detectors/examples/measure.rs`."""

import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from peers.rows import Array


@dataclass(frozen=True)
class Ours:
    name: str
    process: subprocess.Popen[str]

    def fit(self, rows: Array, seed: int) -> float:
        """Returns the CPU seconds."""
        return statistics.fmean(self._ask("fit", rows, detector=self.name, seed=seed)["seconds"])

    def scores(self, rows: Array) -> Array:
        scores = self._ask("score", rows, batch=len(rows))["scores"]
        return np.array([np.inf if score is None else score for score in scores])

    def time_scores(self, rows: Array, batch: int) -> float:
        """The mean CPU seconds for a batch."""
        return statistics.fmean(self._ask("score", rows, batch=batch)["seconds"])

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024

    def _ask(self, verb: str, rows: Array, **more: object) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        with tempfile.NamedTemporaryFile() as file:
            rows.astype("<f8").tofile(file.name)
            request = {verb: {"rows": {"path": file.name, "width": rows.shape[1]}, **more}}
            print(json.dumps(request), file=self.process.stdin, flush=True)
            answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError(f"{self.name} could not {verb} the rows")
        return json.loads(answer)


@contextmanager
def start(measure: Path, name: str) -> Iterator[Ours]:
    pipe = subprocess.PIPE
    with subprocess.Popen([measure], stdin=pipe, stdout=pipe, text=True) as process:
        yield Ours(name, process)
