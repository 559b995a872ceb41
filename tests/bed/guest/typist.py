"""Runs in the VM: plugs in a keyboard with the given name, and replays a recording on it."""

import csv
import sys
import time

from evdev import UInput, ecodes  # type: ignore[import-not-found]

# Longer pauses only make the test slow.
LONGEST_PAUSE_MS = 2500
# These would be commands to the terminal.
LEFT_OUT = ("ctrl", "alt", "meta", "lock")

events = sorted(
    (float(row[column]), value, ecodes.ecodes[f"KEY_{row['key'].upper()}"])
    for row in csv.DictReader(sys.stdin)
    for column, value in (("down_ms", 1), ("up_ms", 0))
    if not any(word in row["key"] for word in LEFT_OUT) and row["down_ms"] != row["up_ms"]
)
with UInput({ecodes.EV_KEY: range(1, 128)}, name=sys.argv[1]) as device:
    time.sleep(2)
    due, last_ms = time.monotonic(), events[0][0]
    for at_ms, value, code in events:
        due += min(at_ms - last_ms, LONGEST_PAUSE_MS) / 1000
        last_ms = at_ms
        time.sleep(max(0, due - time.monotonic()))
        device.write(ecodes.EV_KEY, code, value)
        device.syn()
    time.sleep(0.5)
