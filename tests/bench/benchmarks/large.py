"""The directory grows to 50,000 users, and officer joins a group of 5,000."""

from collections.abc import Iterator

from bed.slapd import group, person
from bench.benchmarks import online
from bench.clients import CLIENTS, NSLCD, RISKAUTH
from bench.rig import FIRST_UID, USERS, Rig, user
from bench.table import Row, duration

EVERYONE = 50_000
MEMBERS = 5000
# How far the same measurement moves between runs.
NOISE = 1.25


def measure(rig: Rig) -> Iterator[Row]:
    before = online.medians(rig, "serial")
    members = [user(number) for number in range(EVERYONE - MEMBERS + 1, EVERYONE)]
    people = (person(user(number), FIRST_UID + number) for number in range(USERS, EVERYONE))
    rig.load([*people, group("division", 30000, ["officer", *members])])
    rig.await_clients()

    after = online.medians(rig, "serial")
    cells = {each: f"{duration(before[each])}, {duration(after[each])}" for each in CLIENTS}
    yield Row(f"Online login with {USERS:,} users, then {EVERYONE:,}", cells).against(
        "unchanged",
        after[RISKAUTH] <= before[RISKAUTH] * NOISE and after[RISKAUTH] <= after[NSLCD] / 2,
    )

    identify, listing, listed = {}, {}, {}
    for client in CLIENTS:
        rig.make_system_client(client)
        identify[client], output = _first_and_again(rig, f"id {members[0]}")
        assert "30000(division)" in output, f"{client.name}: {output}"
        listing[client], output = _first_and_again(rig, "getent group division")
        listed[client] = output.split(":")[-1].split(",")
    yield Row(f"`id` of one of a group of {MEMBERS:,}: first, again", identify)
    yield Row("`getent group` of it, after that: first, again", listing)
    yield Row.of("Members listed", listed, lambda names: str(len(names))).against(
        "all, once each", sorted(listed[RISKAUTH]) == sorted(["officer", *members])
    )


def _first_and_again(rig: Rig, command: str) -> tuple[str, str]:
    """The times of two runs, and what the first printed."""
    timed = f"for run in first again; do time {command} >/tmp/$run; done"
    times = rig.run(f"TIMEFORMAT=%R bash -ec '{timed}'").split()
    return ", ".join(duration(float(seconds)) for seconds in times), rig.run("cat /tmp/first")
