"""Logins while the server is up, through each client's module alone."""

from collections import Counter
from collections.abc import Iterator

from bench.clients import NSLCD, RISKAUTH, Client
from bench.rig import Login, Pace, Rig, in_turns, typical
from bench.table import Row, duration

LOGINS_A_TURN = 50


def measure(rig: Rig) -> Iterator[Row]:
    binds: Counter[Client] = Counter()

    def count_and_time(client: Client) -> list[Login]:
        before = _binds(rig)
        logins = _turn(rig, client, "serial")
        # Asking for the count takes a bind itself.
        binds[client] += _binds(rig) - before - 1
        return logins

    logins = in_turns(count_and_time)
    times = {client: typical(each) for client, each in logins.items()}
    yield Row.of("Online login, median", times, duration).against(
        "half of nslcd", times[RISKAUTH] <= times[NSLCD] / 2
    )
    count = len(logins[RISKAUTH])
    yield Row.of(f"Binds at the server for those {count} logins", binds, str).against(
        "one each", binds[RISKAUTH] >= count
    )
    yield Row.of("Online login in a fresh process, median", medians(rig, "fresh"), duration)


def medians(rig: Rig, pace: Pace) -> dict[Client, float]:
    logins = in_turns(lambda client: _turn(rig, client, pace))
    return {client: typical(each) for client, each in logins.items()}


def _turn(rig: Rig, client: Client, pace: Pace) -> list[Login]:
    return rig.log_in(client, ["officer"] * LOGINS_A_TURN, pace)


def _binds(rig: Rig) -> int:
    counter = "-LLL -b cn=Bind,cn=Operations,cn=Monitor monitorOpInitiated"
    return int(rig.slapd.tool("ldapsearch", counter).split()[-1])
