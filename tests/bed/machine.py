"""What root can do in a container or a virtual machine."""

import subprocess
from abc import ABC, abstractmethod
from typing import Self

from bed.terminal import Result, Terminal


class Machine(ABC):
    def __init__(self) -> None:
        self._terminals: list[Terminal] = []

    def __enter__(self) -> Self:
        try:
            self._boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    @abstractmethod
    def __exit__(self, *_: object) -> None:
        """Stops the machine, however far it has booted."""

    def attempt(self, script: str, stdin: bytes = b"") -> Result:
        """Runs a shell script as root, outside any login session."""
        done = subprocess.run(
            self._inside("sh", "-ec", script),
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        return Result(done.returncode, done.stdout.decode(errors="replace"))

    def run(self, script: str, stdin: bytes = b"") -> str:
        """As `attempt`, but the script must succeed. Returns what it printed."""
        result = self.attempt(script, stdin)
        assert result.ok, f"{script}: {result.output}"
        return result.output.strip()

    def feed(self, script: str) -> subprocess.Popen[bytes]:
        """Starts a shell script as root, with an unbuffered pipe for its input."""
        return subprocess.Popen(self._inside("sh", "-ec", script), stdin=subprocess.PIPE, bufsize=0)

    def write(self, path: str, content: bytes) -> None:
        self.run(f"cat >{path}", content)

    def terminal(self, command: str, *passwords: str) -> Terminal:
        """Starts a login program on a new terminal, as a getty would."""
        start = "systemd-run --quiet --pty --collect --setenv=TERM=dumb"
        terminal = Terminal(self._inside("sh", "-c", f"exec {start} {command}"), *passwords)
        self._terminals.append(terminal)
        return terminal

    def _close_terminals(self) -> None:
        while self._terminals:
            self._terminals.pop().close()

    @abstractmethod
    def _boot(self) -> None:
        """Returns once commands can be run."""

    @abstractmethod
    def _inside(self, *command: str) -> list[str]:
        """The host's command that runs this one in the machine."""
