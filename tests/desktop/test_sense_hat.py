"""The Sense HAT's drivers, on the kernel's i2c-stub."""

import csv
import math
import statistics

import pytest

from bed.desktop import Desktop
from bed.device import CONFIG
from bed.wait import until

# What `guest/sense_hat.py` puts in the registers, by the data sheets' scales, in riskd's axes.
KNOWN = {
    "ax_g": 0.25,
    "ay_g": 0.5,
    "az_g": 1.0,
    "gx_rads": math.radians(17.92),
    "gy_rads": math.radians(-35.84),
    "gz_rads": math.radians(-53.76),
    "mx_ut": -29.7,
    "my_ut": -14.85,
    "mz_ut": -44.54,
    "pressure_hpa": 1013.25,
    "humidity_pct": 45,
    "temperature_c": 21.5,
}


def attach_hat(desktop: Desktop) -> None:
    desktop.run("modprobe i2c-dev; modprobe i2c-stub chip_addr=0x6a,0x1c,0x5c,0x5f")
    assert "stub" in desktop.run("cat /sys/class/i2c-dev/i2c-1/name")
    desktop.run(f"systemd-run --unit=hat {desktop.guest_program('sense_hat')}")
    until(lambda: desktop.run("i2cget -y 1 0x1c 0xa9") != "0x00", "the registers")
    desktop.run(f"sed -i '/^sensors/d' {CONFIG}; systemctl reload riskd")


def test_known_values_are_recorded(greeter: Desktop) -> None:
    attach_hat(greeter)
    greeter.run("riskctl record --seconds 6 /root/hat.csv")
    rows = list(csv.DictReader(greeter.run("cat /root/hat.csv").splitlines()))
    read = {
        name: statistics.median(float(row[name]) for row in rows if row[name]) for name in KNOWN
    }
    assert read == pytest.approx(KNOWN, rel=0.01)
    times = [float(row["t_s"]) for row in rows]
    assert times == sorted(times)
    assert greeter.run("i2cget -y 1 0x6a 0x10") == "0x00", "the gyroscope is left running"


def test_riskd_reads_the_hat_undisturbed_and_locks_when_it_sticks(desktop: Desktop) -> None:
    def states() -> list[str]:
        return [sensor["state"] for sensor in desktop.status()["sensors"]]

    attach_hat(desktop)
    until(lambda: states() == ["working"] * 4, "the keyboard and all three sensors")
    refusal = desktop.attempt("riskctl record --seconds 1 /root/hat.csv")
    assert not refusal.ok
    assert "riskd is using the sensors" in refusal.output
    desktop.assert_stays_open(2)
    desktop.run("systemctl stop hat")
    desktop.await_lock("sensor stopped")
