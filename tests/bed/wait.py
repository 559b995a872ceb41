"""Waiting for things that happen in their own time."""

import time
from collections.abc import Callable


def until(
    condition: Callable[[], object], what: str, seconds: float = 30, pause: float = 0.05
) -> None:
    """Returns once the condition holds, and fails the test if it does not in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause)
