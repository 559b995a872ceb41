"""Logins through Debian's own stack for `login`, each in a fresh process."""

from collections.abc import Iterator

from bed.device import password
from bench.clients import Client
from bench.rig import Login, Rig, in_turns, typical
from bench.table import Row, duration

LOGINS_A_TURN = 10


def measure(rig: Rig) -> Iterator[Row]:
    def turn(client: Client) -> list[Login]:
        rig.make_system_client(client)
        attempts = [("officer", password("officer"))] * LOGINS_A_TURN
        return rig.time("/etc/pam.d login", attempts, "fresh")

    times = {client: typical(logins) for client, logins in in_turns(turn).items()}
    yield Row.of("Online login through Debian's full stack, median", times, duration)
