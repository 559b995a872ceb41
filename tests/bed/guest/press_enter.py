"""Runs in the VM: plugs in a device with the given name, and presses its Enter."""

import sys
import time

from evdev import UInput, ecodes  # type: ignore[import-not-found]

KEYS = [ecodes.KEY_ENTER, ecodes.KEY_UP, ecodes.KEY_DOWN, ecodes.KEY_LEFT, ecodes.KEY_RIGHT]

with UInput({ecodes.EV_KEY: KEYS}, name=sys.argv[1]) as device:
    # Over several seconds, as its readers find it at different times.
    for value in (1, 0) * 8:
        time.sleep(0.25)
        device.write(ecodes.EV_KEY, ecodes.KEY_ENTER, value)
        device.syn()
