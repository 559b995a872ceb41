"""An ECG sensor, played on a pseudo-terminal as the Arduino's sketch would send it."""

import csv
import itertools
import os
import statistics
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bed.machine import Machine
from bed.wait import until

PORT = "/run/electrodes"
RATE_HZ = 360
STEP_MV = 0.005
BATCHES_A_SECOND = 20


def hearts(simulate: Path, role: str, person: int, count: int) -> list[list[str]]:
    """Recordings from the folder that the variable `role` names, or else simulated ones."""
    if folder := os.environ.get(role):
        files = sorted(Path(folder).glob("*.csv"))[:count]
        return [_lines(path.read_text()) for path in files]
    takes = ([str(simulate), "--heart", str(person), str(take), "30"] for take in range(count))
    return [_lines(subprocess.check_output(take, text=True)) for take in takes]


def _lines(recording: str) -> list[str]:
    """At 360 Hz and 10 bits."""
    rows = [(float(row[0]), float(row[1])) for row in csv.reader(recording.splitlines()[1:])]
    rate_hz = (len(rows) - 1) / (rows[-1][0] - rows[0][0])
    middle = statistics.median(mv for _, mv in rows)
    lines = []
    for index in range(int((len(rows) - 1) * RATE_HZ / rate_hz) - 1):
        before, share = divmod(index * rate_hz / RATE_HZ, 1)
        mv = rows[int(before)][1] * (1 - share) + rows[int(before) + 1][1] * share
        lines.append(str(min(max(round(512 + (mv - middle) / STEP_MV), 0), 1023)))
    return lines


@contextmanager
def plugged_in(machine: Machine, lines: Iterable[str], rate_hz: int = RATE_HZ) -> Iterator[None]:
    """Sends the lines over and over, in real time."""
    stop, endless = threading.Event(), itertools.cycle(lines)
    with machine.feed(f"socat -u - PTY,link={PORT},rawer,nonblock") as socat:
        assert socat.stdin
        pipe, start = socat.stdin, time.monotonic()

        def send() -> None:
            for batch in itertools.count():
                if stop.wait(start + batch / BATCHES_A_SECOND - time.monotonic()):
                    return
                some = itertools.islice(endless, rate_hz // BATCHES_A_SECOND)
                pipe.write("".join(f"{line}\r\n" for line in some).encode())

        until(lambda: machine.attempt(f"test -e {PORT}").ok, "the port")
        start, sender = time.monotonic(), threading.Thread(target=send)
        sender.start()
        try:
            yield
        finally:
            stop.set()
            sender.join()
            machine.attempt(f"pkill -f ^socat.*{PORT}")
