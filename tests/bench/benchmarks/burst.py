"""Many people log in at the same moment, none of them seen before, some with a wrong password."""

from collections.abc import Iterator
from itertools import islice

from bed.device import password
from bench.benchmarks import memory
from bench.clients import CLIENTS, RISKAUTH, Client
from bench.rig import Rig
from bench.table import Row, duration

LOGINS = 200
PAM_SUCCESS, PAM_AUTH_ERR = 0, 7


def measure(rig: Rig) -> Iterator[Row]:
    users = list(islice(rig.strangers, LOGINS))
    codes = [PAM_SUCCESS if number % 4 else PAM_AUTH_ERR for number in range(LOGINS)]
    attempts = [
        (name, password(name) if code == PAM_SUCCESS else "wrong")
        for name, code in zip(users, codes, strict=True)
    ]
    right: dict[Client, int] = {}
    slowest: dict[Client, float] = {}
    for client in CLIENTS:
        logins = rig.try_passwords(client, attempts, "together")
        right[client] = sum(login.code == code for login, code in zip(logins, codes, strict=True))
        slowest[client] = max(login.seconds for login in logins if login.ok)
    yield Row.of(f"Right answers to {LOGINS} logins at once", right, str).against(
        "all", right[RISKAUTH] == LOGINS
    )
    yield Row.of("Slowest of those that got in", slowest, duration)
    yield memory.settled(rig, "Resident memory afterwards")[0]
