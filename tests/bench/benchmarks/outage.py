"""The server goes away and comes back. The clients sit out each outage side by side."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bench.clients import CLIENTS, RISKAUTH, Client
from bench.rig import Login, Rig
from bench.table import Row, duration

T = TypeVar("T")

LATER_LOGINS = 3
FIRST_LOGIN_S = 1.5
# Room for checking the cached password, and none for a timeout.
NO_WAIT_S = 0.25
RECOVERY_S = 5


def measure(rig: Rig) -> Iterator[Row]:
    rig.await_clients()
    rig.slapd.freeze()
    logins = _side_by_side(lambda client: rig.log_in(client, ["officer"] * (1 + LATER_LOGINS)))
    first = {client: each[0] for client, each in logins.items()}
    later = {client: max(each[1:], key=_badness) for client, each in logins.items()}
    yield _login_row("First login with the server frozen", first, FIRST_LOGIN_S)
    yield _login_row(f"Worst of the next {LATER_LOGINS}", later, NO_WAIT_S)
    yield _recovery(rig, "Online again after the server thaws", rig.slapd.thaw)

    rig.slapd.stop()
    _side_by_side(lambda client: rig.log_in(client, ["officer"]))
    yield _recovery(rig, "Online again after the server restarts", rig.slapd.start)


def _badness(login: Login) -> tuple[bool, float]:
    return not login.ok, login.seconds


def _login_row(what: str, logins: dict[Client, Login], limit: float) -> Row:
    def show(login: Login) -> str:
        return ("" if login.ok else "fails, ") + duration(login.seconds)

    ours = logins[RISKAUTH]
    return Row.of(what, logins, show).against(duration(limit), ours.ok and ours.seconds <= limit)


def _recovery(rig: Rig, what: str, bring_back: Callable[[], None]) -> Row:
    bring_back()
    start = time.monotonic()

    def delay(client: Client) -> float:
        rig.await_online(client)
        return time.monotonic() - start

    delays = _side_by_side(delay)
    row = Row.of(what, delays, "{:.1f} s".format)
    return row.against(duration(RECOVERY_S), delays[RISKAUTH] <= RECOVERY_S)


def _side_by_side(job: Callable[[Client], T]) -> dict[Client, T]:
    with ThreadPoolExecutor(len(CLIENTS)) as threads:
        return dict(zip(CLIENTS, threads.map(job, CLIENTS), strict=True))
