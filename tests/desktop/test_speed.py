"""How soon the desktop is hidden. The figures are printed, not asserted: the host may be busy."""

import re
import statistics
import time

import pytest

from bed.desktop import Desktop, is_editor
from bed.wait import until

ROUNDS = 8


def time_a_lock(desktop: Desktop, lock_screen: bytes) -> tuple[float, float]:
    """Milliseconds from the start of `riskctl lock` until a screenshot lacks the editor, and until
    one is the lock screen. Both are upper bounds on the time from riskd's decision."""
    with desktop.watch("sleep 1; echo; exec riskctl lock officer") as command:
        assert command.stdout
        command.stdout.readline()
        start, hidden = time.monotonic(), 0.0
        while True:
            pixels, elapsed = desktop.pixels(), (time.monotonic() - start) * 1000
            if not hidden and not is_editor(pixels):
                hidden = elapsed
            if pixels == lock_screen:
                return hidden, elapsed
            assert elapsed < 60_000, "the lock screen did not come"
            time.sleep(0.003)


def test_the_desktop_is_hidden_before_the_lock_screen_is_drawn(
    desktop: Desktop, capsys: pytest.CaptureFixture[str]
) -> None:
    desktop.lock()
    lock_screen, outside = desktop.pixels(), []
    for _ in range(ROUNDS):
        desktop.unlock()
        until(lambda: not desktop.attempt("pgrep risklock").ok, "the lock screen to end")
        outside.append(time_a_lock(desktop, lock_screen))
    log = desktop.run("journalctl --unit=riskd --output=cat")
    logged = [float(ms) for ms in re.findall(r"hidden (\d+) ms", log)][-ROUNDS:]
    assert len(logged) == ROUNDS

    hidden, drawn = zip(*outside, strict=True)
    with capsys.disabled():
        print(f"\nMilliseconds under {desktop.accelerator}, median (least to most) of {ROUNDS}:")
        for what, times in (
            ("decision to terminal switched, by riskd's log", logged),
            ("command to desktop hidden, by screenshots", hidden),
            ("command to lock screen drawn, by screenshots", drawn),
        ):
            print(f"  {statistics.median(times):.0f} ({min(times):.0f} to {max(times):.0f}) {what}")
    assert all(gone < shown for gone, shown in outside)
