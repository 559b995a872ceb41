"""The results, as a Markdown table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self, TypeVar

from bench.clients import CLIENTS, Client

T = TypeVar("T")

VERDICTS = {True: "yes", False: "NO", None: ""}


@dataclass(frozen=True)
class Row:
    """One figure for each client that has it, and riskauth's target if there is one."""

    what: str
    cells: Mapping[Client, str]
    target: str = ""
    met: bool | None = None

    @classmethod
    def of(cls, what: str, figures: Mapping[Client, T], show: Callable[[T], str]) -> Self:
        return cls(what, {client: show(figure) for client, figure in figures.items()})

    def against(self, target: str, met: bool) -> Self:
        return type(self)(self.what, self.cells, target, met)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def render(rows: list[Row]) -> str:
    lines = [["", *(client.name for client in CLIENTS), "Target", "Met"]]
    for row in rows:
        cells = (row.cells.get(client, "") for client in CLIENTS)
        lines.append([row.what, *cells, row.target, VERDICTS[row.met]])
    return markdown(lines)


def markdown(lines: list[list[str]]) -> str:
    """The first line is the heading."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines = [lines[0], ["-" * width for width in widths], *lines[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
