"""Runs in the VM: fills i2c-stub's registers as a Sense HAT would, and keeps them noisy."""

import random
import struct
import time

from smbus import SMBus  # type: ignore[import-not-found]

INERTIAL, MAGNETIC, PRESSURE, HUMIDITY = 0x6A, 0x1C, 0x5C, 0x5F
bus = SMBus(1)


def put(chip: int, register: int, layout: str, *values: int) -> None:
    bus.write_i2c_block_data(chip, register, list(struct.pack(f"<{layout}", *values)))


def noisy(*counts: int) -> list[int]:
    return [count + random.randrange(4) for count in counts]


for chip, identity in ((INERTIAL, 0x68), (MAGNETIC, 0x3D), (PRESSURE, 0xBD), (HUMIDITY, 0xBC)):
    put(chip, 0x0F, "B", identity)
put(INERTIAL, 0x2F, "B", 24)  # The FIFO's level after 200 ms.
put(PRESSURE, 0x27, "BI", 3, int(1013.25 * 4096))
# The calibration: 20% and 80% at 0 and 6000 counts, 10 and 30 degrees at 0 and 2000.
put(HUMIDITY, 0x30, "4B", 20 * 2, 80 * 2, 10 * 8, 30 * 8)
put(HUMIDITY, 0x36, "5h", 0, 0, 6000, 0, 2000)
put(HUMIDITY, 0x27, "B2h", 3, 2500, 1150)
while True:
    put(INERTIAL, 0x18, "3h", *noisy(256, 512, -768))
    put(INERTIAL, 0x28, "3h", *noisy(1024, -2048, 4096))
    put(MAGNETIC, 0xA8, "3h", *noisy(1024, 512, -1536))
    time.sleep(0.02)
