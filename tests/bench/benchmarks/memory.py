"""The resident memory of each client's processes."""

import time
from collections.abc import Iterator

from bed.wait import until
from bench.clients import CLIENTS, RISKAUTH, Client
from bench.rig import Rig, typical
from bench.table import Row

TARGET_MB = 15
IDLE_S = 5


def measure(rig: Rig) -> Iterator[Row]:
    for client in CLIENTS:
        typical(rig.log_in(client, ["officer"] * 100))
    row, megabytes = settled(rig, "Resident memory, steady")
    yield row.against(f"{TARGET_MB} MB", megabytes <= TARGET_MB)


def settled(rig: Rig, what: str) -> tuple[Row, float]:
    """Everyone's figure, and riskauth's."""
    until(lambda: _is_idle(rig), "the work that logins leave behind, such as hashing, to end", 120)
    sizes = {client: resident_mb(rig, client) for client in CLIENTS}
    return Row.of(what, sizes, "{:.1f} MB".format), sizes[RISKAUTH]


def _is_idle(rig: Rig) -> bool:
    """Whether the services use under 2% of a core."""

    def microseconds() -> int:
        return int(rig.run("grep usage_usec /sys/fs/cgroup/system.slice/cpu.stat").split()[1])

    before = microseconds()
    time.sleep(IDLE_S)
    return (microseconds() - before) / 1e6 < 0.02 * IDLE_S


def resident_mb(rig: Rig, client: Client) -> float:
    processes = map(str.split, rig.run("ps -e -o rss=,unit=").splitlines())
    return sum(int(kib) for kib, unit in processes if unit.startswith(client.unit)) * 1024 / 1e6
