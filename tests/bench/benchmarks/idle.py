"""What each client costs a battery while nothing happens. Each state has a container of its own."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bed.device import SENSOR
from bed.wait import until
from bench.clients import CLIENTS, RISKAUTH, Client
from bench.rig import HERE, Rig, typical, user
from bench.table import Row

# riskd's longest cycle, that of the checkpoint and of the groups. All its others divide it.
WINDOW_S = 600
# Until hashing has ended, and an outage is no longer new.
SETTLE_S = 75
WINDOWS_A_DAY = 86_400 / WINDOW_S
CACHED_USERS = 10


@dataclass(frozen=True)
class Cost:
    switches: int
    network_bytes: int
    disk_bytes: int


def measure(rig: Rig) -> Iterator[Row]:
    with ThreadPoolExecutor(len(STATES)) as threads:
        outcomes = list(threads.map(lambda state: _costs(rig, state), STATES.values()))
    for what, show in FIGURES.items():
        for state, costs in zip(STATES, outcomes, strict=True):
            yield Row.of(f"{what}, {state}", costs, show)


def _before_setup(rig: Rig) -> dict[Client, Cost]:
    return _window(rig, [RISKAUTH])


def _signed_out(rig: Rig) -> dict[Client, Cost]:
    _put_to_use(rig)
    return _window(rig)


def _watched(rig: Rig) -> dict[Client, Cost]:
    _put_to_use(rig)
    rig.write(SENSOR, rig.simulated(1, 0, 2 * WINDOW_S))
    rig.make_system_client(RISKAUTH)
    rig.configure(f'sensors.recording = "{SENSOR}"')
    rig.login("officer")
    until(lambda: rig.standing("officer")["watch"], "officer to be watched")
    costs = _window(rig)
    readings = rig.standing("officer")["watch"]["readings"]
    assert readings >= 49 * (SETTLE_S + WINDOW_S), "riskd did not watch throughout"
    return costs


def _unreachable(rig: Rig) -> dict[Client, Cost]:
    _put_to_use(rig)
    rig.slapd.stop()
    for client in CLIENTS:
        rig.log_in(client, ["officer"])
    return _window(rig)


STATES: dict[str, Callable[[Rig], dict[Client, Cost]]] = {
    "before setup": _before_setup,
    "nobody signed in": _signed_out,
    "someone watched": _watched,
    "directory unreachable": _unreachable,
}
FIGURES: dict[str, Callable[[Cost], str]] = {
    "Context switches a second": lambda cost: f"{cost.switches / WINDOW_S:.2f}",
    "Network a day": lambda cost: f"{cost.network_bytes * WINDOWS_A_DAY / 1e6:.2f} MB",
    "Written to disk a day": lambda cost: f"{cost.disk_bytes * WINDOWS_A_DAY / 1e6:.2f} MB",
}


def _costs(rig: Rig, state: Callable[[Rig], dict[Client, Cost]]) -> dict[Client, Cost]:
    with rig.fresh() as own:
        own.install()
        return state(own)


def _put_to_use(rig: Rig) -> None:
    rig.connect()
    for client in CLIENTS:
        typical(rig.log_in(client, [user(number) for number in range(CACHED_USERS - 1)]))


def _window(rig: Rig, clients: Sequence[Client] = CLIENTS) -> dict[Client, Cost]:
    time.sleep(SETTLE_S)
    before = {client: _counters(rig, client) for client in clients}
    count = ["nsenter", f"--net={rig.network}", sys.executable, str(HERE / "traffic.py")]
    by_port = json.loads(subprocess.check_output([*count, str(WINDOW_S)]))

    def cost(client: Client) -> Cost:
        now = _counters(rig, client)
        assert now, f"{client.name} is not running"

        def growth(name: str) -> int:
            return sum(now[key] - before[client].get(key, 0) for key in now if key.endswith(name))

        network_bytes = by_port.get(str(client.port), 0)
        return Cost(growth("ctxt_switches"), network_bytes, growth(":write_bytes"))

    return {client: cost(client) for client in clients}


def _counters(rig: Rig, client: Client) -> dict[str, int]:
    """By file and name: each thread's switches, and each process's bytes."""
    lines = rig.run(
        f"for pid in $(cat /sys/fs/cgroup/system.slice/{client.unit}*.service/cgroup.procs); do\n"
        "grep -sHE 'ctxt_switches|^write_bytes' /proc/$pid/task/*/status /proc/$pid/io || :; done"
    )
    pairs = (line.rsplit(":", 1) for line in lines.splitlines())
    return {key: int(value) for key, value in pairs}
