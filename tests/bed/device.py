"""A machine as riskauth's users and administrators see it."""

import json
from typing import Any

from bed.container import Container
from bed.machine import Machine
from bed.terminal import Result, Terminal
from bed.wait import until

PACKAGES = [
    # What riskauth depends on.
    *("dbus", "libnss-systemd", "libpam-systemd", "polkitd"),
    *("fonts-dejavu-core", "libx11-data", "libxkbcommon0", "xkb-data"),
    # What the tests use.
    *("cron", "login", "openssh-client", "openssh-server", "pamtester", "sudo"),
    *("ldap-utils", "openssl", "slapd"),
    *("procps", "socat", "systemd-container", "systemd-sysv"),
]
DEB = "/root/riskauth.deb"
CONFIG = "/etc/riskauth/riskauth.toml"
SENSOR = "/srv/recording"


def password(user: str) -> str:
    return f"{user}-password"


class Installation(Machine):
    """Local users are root, clerk and chief. officer and partner are in the directory only."""

    def login(self, user: str, typed: str | None = None) -> Terminal:
        """Logs in on the device, with the right password unless another is typed."""
        return self.terminal(f"login {user}", password(user) if typed is None else typed)

    def autologin(self, user: str) -> Terminal:
        return self.terminal(f"login -f {user}")

    def ssh(self, user: str, typed: str | None = None) -> Terminal:
        """Logs in over the network, with the right password unless another is typed."""
        return self.terminal(f"ssh {user}@127.0.0.1", password(user) if typed is None else typed)

    def ssh_by_key(self, user: str) -> Terminal:
        return self.terminal(f"ssh -i /etc/ssh/bed-key -o BatchMode=yes {user}@127.0.0.1")

    def set_up(self, uri: str = "ldaps://ldap.test", ca: str = "ca") -> Result:
        """Runs `riskctl setup` with the machine's own directory."""
        directory = f"--uri {uri} --base dc=test --ca-file /etc/ldap/{ca}.pem"
        return self.attempt(f"riskctl setup --yes {directory}")

    def configure(self, toml: str) -> None:
        """Adds lines of dotted keys to the configuration, and applies them."""
        self.write(CONFIG, f"{toml}\n{self.run(f'cat {CONFIG}')}\n".encode())
        self.run("systemctl reload riskd")

    def status(self) -> Any:
        return json.loads(self.run("riskctl status --json"))

    def standing(self, user: str) -> Any:
        """The user's entry in the status, which lists the logged in, challenged and held."""
        return next((entry for entry in self.status()["users"] if entry["name"] == user), None)

    def level(self, user: str) -> str:
        return str((self.standing(user) or {"level": "low"})["level"])

    def audit(self) -> list[Any]:
        return [json.loads(line) for line in self.run("riskctl log --json").splitlines()]

    def lock_signals(self, terminal: Terminal) -> int:
        """How often logind has emitted Lock on the terminal's session."""
        session = terminal.run("echo $XDG_SESSION_ID").output.strip()
        logind = "org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager"
        path = self.run(f"busctl call {logind} GetSession s {session}").split('"')[1]
        return self.run("cat /run/lock-signals").split().count(path)

    def challenge(self, user: str) -> None:
        self.run(f"riskctl lock {user}")
        assert self.level(user) == "medium"

    def hold(self, user: str) -> None:
        """Challenges the user, and gives wrong passwords on the device until they are held."""
        self.challenge(user)
        tries = self.standing(user)["tries_left"]
        # Side by side, since each is followed by PAM's delay.
        guess = f"echo wrong | pamtester login {user} authenticate &"
        self.run(f"{guess * tries} wait")
        assert self.level(user) == "high"

    def play(self, user: str, recording: bytes) -> None:
        """Feeds the sensor a recording, until all of it is scored or the user is challenged."""

        def scored() -> int:
            return int((self.standing(user)["watch"] or {"readings": 0})["readings"])

        until(lambda: self.standing(user)["watch"], f"{user} to be watched")
        goal = scored() + len(recording.splitlines()) - 1
        self.write(f"{SENSOR}.csv", recording)
        self.run(f"systemd-run --quiet cp {SENSOR}.csv {SENSOR}")
        until(lambda: scored() >= goal or self.level(user) != "low", "the recording to be scored")

    def kill_riskd(self) -> None:
        """Sends SIGKILL, and waits for systemd to bring riskd back."""
        query = "systemctl show --value --property=MainPID riskd"
        killed = self.run(query)
        self.run(f"kill -9 {killed}")
        until(lambda: self.run(query) not in (killed, "0"), "a new riskd")
        self.await_riskd()

    def await_riskd(self) -> None:
        until(lambda: self.attempt("riskctl status").ok, "riskd to answer")


class Device(Installation, Container):
    """An installation without a console."""


def unlock(terminal: Terminal, user: str, typed: str | None = None) -> Result:
    """Gives a password as a screen locker would, from inside the terminal's session."""
    typed = password(user) if typed is None else typed
    return terminal.run(f"pamtester locker {user} authenticate", typed)
