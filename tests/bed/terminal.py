"""A person at a terminal."""

import re
from dataclasses import dataclass

import pexpect

# `provision` gives every login shell this prompt.
SHELL_PROMPT = r"<exit (\d+)> "
PASSWORD_PROMPT = r"(?i)password( for \S+)?: $"
LOGIN_FAILED = r"Login incorrect"
# Progress, which shows only on a slow machine, and is then wiped.
ERASED_LINE = r".*\x1b\[K"


@dataclass(frozen=True)
class Result:
    """How a command ended, and all that it printed."""

    status: int
    output: str

    @property
    def ok(self) -> bool:
        return self.status == 0


class Refused(Exception):
    """A login gave no shell. The message is what the person saw."""


class Terminal:
    """A login shell, reached through a program such as login or ssh."""

    def __init__(self, command: list[str], *passwords: str) -> None:
        self._child = pexpect.spawn(
            command[0], command[1:], encoding="utf-8", timeout=30, dimensions=(50, 200)
        )
        self.greeting = self._converse(passwords).output

    def run(self, command: str, *passwords: str) -> Result:
        """Types a command, then the passwords it asks for. One prompt too many fails the test."""
        self._child.sendline(command)
        self._child.expect_exact("\n")  # The terminal's echo.
        return self._converse(passwords)

    def close(self) -> None:
        self._child.close(force=True)

    def _converse(self, passwords: tuple[str, ...]) -> Result:
        answers, output = list(passwords), ""
        while True:
            seen = self._child.expect(
                [SHELL_PROMPT, PASSWORD_PROMPT, LOGIN_FAILED, pexpect.EOF, pexpect.TIMEOUT]
            )
            output += re.sub(ERASED_LINE, "", str(self._child.before)).replace("\r", "")
            if seen == 0:
                return Result(int(str(self._child.after).strip("<exit >")), output)
            if seen == 1:
                assert answers, f"unexpected password prompt after {output!r}"
                self._child.sendline(answers.pop(0))
                continue
            self.close()
            assert seen != 4, f"the terminal hung after {output!r}"
            raise Refused(output)
