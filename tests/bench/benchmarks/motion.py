"""What watching motion costs, with a full profile. The movement is simulated."""

import time
from collections.abc import Iterator

from bed.device import CONFIG, SENSOR
from bed.wait import until
from bench.benchmarks.memory import resident_mb
from bench.clients import RISKAUTH
from bench.rig import Rig
from bench.table import Row, duration

TARGET_CORE_SHARE = 0.005
TARGET_MB = 20
TARGET_SCORING_S = 0.020
TARGET_PROFILE_BYTES = 1_000_000

PROFILE = "/root/full.profile"
OFFICERS_PROFILE = "/var/lib/riskauth/profiles/20001.profile"
# More windows of each kind than a profile keeps.
ENROLLED_S = 1000
# Long enough for the login's hashing to end.
SETTLE_S = 20
WATCH_S = 60


def measure(rig: Rig) -> Iterator[Row]:
    size = _fill_profile(rig)
    yield _row("Size of a full profile", f"{size / 1e6:.2f} MB").against(
        f"{TARGET_PROFILE_BYTES / 1e6:g} MB", size <= TARGET_PROFILE_BYTES
    )

    # The shortest recording measures the start: the process, the model and the profile.
    whole, start = _score(rig, 120), _score(rig, 3)
    yield _row("`riskctl score` on two minutes of readings, median", duration(whole))
    yield _row("The same, less its start", duration(whole - start)).against(
        duration(TARGET_SCORING_S), whole - start <= TARGET_SCORING_S
    )

    share, megabytes = _watch(rig)
    yield _row("Share of one core, watching at 50 Hz", f"{share:.2%}").against(
        f"{TARGET_CORE_SHARE:.1%}", share <= TARGET_CORE_SHARE
    )
    yield _row("Resident memory, watching", f"{megabytes:.1f} MB").against(
        f"{TARGET_MB} MB", megabytes <= TARGET_MB
    )


def _fill_profile(rig: Rig) -> int:
    walk = _walk(rig, take=1, seconds=ENROLLED_S)
    rig.write("/root/moving.csv", walk)
    rig.write("/root/still.csv", _stilled(walk))
    rig.run(f"riskctl enroll --signal motion --profile {PROFILE} /root/moving.csv /root/still.csv")
    return int(rig.run(f"stat --format=%s {PROFILE}"))


def _score(rig: Rig, seconds: int) -> float:
    rig.write("/root/probe.csv", _walk(rig, take=2, seconds=seconds))
    return rig.time_command(f"riskctl score --profile {PROFILE} /root/probe.csv")


def _watch(rig: Rig) -> tuple[float, float]:
    """riskd's share of a core and its megabytes, while a recording plays in real time."""
    rig.write(SENSOR, _walk(rig, take=3, seconds=4 * (SETTLE_S + WATCH_S)))
    rig.run(f"cp {CONFIG} /root/unwatched.toml; systemctl stop riskd")
    rig.run(f"install -D --mode=600 {PROFILE} {OFFICERS_PROFILE}; systemctl start riskd")
    rig.make_system_client(RISKAUTH)
    rig.await_online(RISKAUTH)
    rig.configure(f'sensors.recording = "{SENSOR}"')
    terminal = rig.login("officer")
    until(lambda: rig.standing("officer")["watch"], "officer to be watched")
    time.sleep(SETTLE_S)

    readings = _readings(rig)
    started, used = time.monotonic(), _cpu_seconds(rig)
    time.sleep(WATCH_S)
    share = (_cpu_seconds(rig) - used) / (time.monotonic() - started)
    megabytes = resident_mb(rig, RISKAUTH)
    assert _readings(rig) - readings >= 49 * WATCH_S, "riskd did not watch throughout"

    terminal.close()
    rig.run(f"cp /root/unwatched.toml {CONFIG}; systemctl restart riskd")
    rig.await_clients()
    return share, megabytes


def _readings(rig: Rig) -> int:
    return int(rig.standing("officer")["watch"]["readings"])


def _cpu_seconds(rig: Rig) -> float:
    stat = "/sys/fs/cgroup/system.slice/riskd.service/cpu.stat"
    return int(rig.run(f"grep usage_usec {stat}").split()[1]) / 1e6


def _walk(rig: Rig, take: int, seconds: int) -> bytes:
    return rig.simulated(1, take, seconds)


def _stilled(walk: bytes) -> bytes:
    """The walk at a twentieth of its size, as of someone who stands and sways."""
    lines = ["t_s,ax_g,ay_g,az_g,gx_rads,gy_rads,gz_rads"]
    for line in walk.decode().splitlines()[1:]:
        t_s, *values = line.split(",")[:7]
        ax, ay, az, *turn = (float(value) / 20 for value in values)
        lines.append(",".join([t_s, *map(str, [ax, ay, az + 1, *turn])]))
    return "\n".join(lines).encode()


def _row(what: str, cell: str) -> Row:
    return Row(what, {RISKAUTH: cell})
