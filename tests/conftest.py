"""What the container tests and the desktop tests share."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--suite", default="trixie", help="the Debian release to test on")
    parser.addoption("--deb", type=Path, help="the package under test")
    parser.addoption("--simulate", type=Path, help="the program that simulates motion")
    parser.addoption("--touches", type=Path, help="the program that locates risklock's keys")
    parser.addoption("--screenshots", type=Path, help="where the desktop tests leave theirs")


@pytest.fixture(scope="session")
def simulate(pytestconfig: pytest.Config) -> Callable[[int, int, int], bytes]:
    """Gives a simulated recording for a person, a take and a number of seconds."""
    program = pytestconfig.option.simulate
    return lambda *arguments: subprocess.check_output([program, *map(str, arguments)])
