"""The container in which every client talks to the one slapd."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal

from bed.container import HERE as BED
from bed.container import Image
from bed.device import DEB, Device, password
from bed.device import PACKAGES as DEVICE_PACKAGES
from bed.slapd import Slapd, person
from bed.wait import until
from bench.clients import CLIENTS, Client

HERE = Path(__file__).parent
PACKAGES = [
    *DEVICE_PACKAGES,
    *("nslcd", "libpam-ldapd", "libnss-ldapd", "sssd-ldap", "libpam-sss", "libnss-sss"),
    *("gcc", "libc6-dev", "libpam0g-dev"),
]
FIRST_UID = 100_000
USERS = 2000
ROUNDS = 10

# `timer.c` explains these.
Pace = Literal["serial", "fresh", "together"]


@dataclass(frozen=True)
class Login:
    # PAM's return code.
    code: int
    seconds: float

    @property
    def ok(self) -> bool:
        return self.code == 0


def user(number: int) -> str:
    return f"user{number}"


def typical(logins: list[Login]) -> float:
    """The median time of logins that must all have worked."""
    assert all(login.ok for login in logins), f"PAM gave { ({login.code for login in logins}) }"
    return median(login.seconds for login in logins)


class Rig(Device):
    def __init__(self, image: Image, deb: Path, simulate: Path) -> None:
        super().__init__(image)
        self.deb, self.simulate = deb, simulate
        self.slapd = Slapd(self)
        # Users whom no client has met.
        self.strangers: Iterator[str] = map(user, range(USERS))

    def fresh(self) -> "Rig":
        """Another container like this one, on which nothing has been installed."""
        return Rig(self._image, self.deb, self.simulate)

    def install(self) -> None:
        self.run("bash", (BED / "provision").read_bytes())
        self.write("/root/timer.c", (HERE / "timer.c").read_bytes())
        self.run("bash", (HERE / "provision").read_bytes())
        self.load(person(user(number), FIRST_UID + number) for number in range(USERS))
        self.write(DEB, self.deb.read_bytes())
        self.run(f"dpkg --install {DEB}")

    def connect(self) -> None:
        """Brings every client online."""
        setup = self.set_up()
        assert setup.ok, setup.output
        self.run("systemctl restart nslcd sssd")
        self.await_clients()

    def simulated(self, person: int, take: int, length: int, *options: str) -> bytes:
        """A recording: of a walk, unless an option says otherwise."""
        return subprocess.check_output([self.simulate, *options, *map(str, [person, take, length])])

    def describe(self) -> str:
        packages = "slapd nslcd sssd-ldap riskauth"
        versions = self.run(
            f"dpkg-query --show --showformat='${{Package}} ${{Version}}, ' {packages}"
        )
        processor = self.run("lscpu | sed -n 's/^Model name: *//p'")
        return f"{versions} {os.cpu_count()} cores of {processor}, load {os.getloadavg()[1]:.1f}"

    def load(self, entries: Iterable[str]) -> None:
        """Adds entries in bulk, which takes a restart of slapd."""
        self.slapd.stop()
        slapadd = "runuser -u openldap -- slapadd -q -f /etc/ldap/slapd.conf"
        self.run(slapadd, "".join(entries).encode())
        self.slapd.start()

    def await_clients(self) -> None:
        """Returns once every client is online, and has met officer."""
        for client in CLIENTS:
            self.await_online(client)
            typical(self.log_in(client, ["officer"]))

    def await_online(self, client: Client) -> None:
        """No cache can let a stranger in."""
        until(lambda: self.log_in(client, [next(self.strangers)])[0].ok, client.name, 180, 0.25)

    def log_in(self, client: Client, users: list[str], pace: Pace = "serial") -> list[Login]:
        """Logs users in through a stack that holds the client's module alone."""
        return self.try_passwords(client, [(name, password(name)) for name in users], pace)

    def try_passwords(
        self, client: Client, attempts: list[tuple[str, str]], pace: Pace
    ) -> list[Login]:
        return self.time(f"/etc/bench.d {client.pam}", attempts, pace)

    def time(self, stack: str, attempts: list[tuple[str, str]], pace: Pace) -> list[Login]:
        """`stack` is a folder and a service in it."""
        words = " ".join(f"{name} {typed}" for name, typed in attempts)
        lines = sorted(self.run(f"timer {pace} {stack} {words}").splitlines())
        return [Login(int(code), float(seconds)) for _, code, seconds in map(str.split, lines)]

    def make_system_client(self, client: Client) -> None:
        """Leaves only this client in nsswitch.conf and in Debian's common PAM stacks."""
        others = " ".join(other.pam for other in CLIENTS if other != client)
        self.run(
            f"sed -Ei 's/^(passwd|group|shadow):.*/\\1: files {client.nss}/' /etc/nsswitch.conf\n"
            "export DEBIAN_FRONTEND=noninteractive\n"
            f"pam-auth-update --disable {others}; pam-auth-update --enable {client.pam}"
        )

    def time_command(self, command: str) -> float:
        """The median of the seconds that it takes."""
        script = f"""set -e; TIMEFORMAT=%3R
            for _ in $(seq 21); do time {command} >/dev/null 2>&1; done 2>&1"""
        return median(map(float, self.run("bash", script.encode()).split()))


def in_turns(sample: Callable[[Client], list[Login]]) -> dict[Client, list[Login]]:
    """Samples the clients round after round, so that other load falls on all alike."""
    logins: dict[Client, list[Login]] = {client: [] for client in CLIENTS}
    for _ in range(ROUNDS):
        for client in CLIENTS:
            logins[client] += sample(client)
    return logins
