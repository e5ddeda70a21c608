# SPDX-License-Identifier: GPL-2.0-only
"""What the sections of the report share."""

import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent

# One section's results: by row and driver, the values of each line of output
Results = dict[str, dict[str, list[list[str]]]]


@dataclass
class Section(ABC):
    machine: str  # "host", or one in scripts/machines/
    dir: Path  # the plan's working directory, read-only in a guest
    rows: list[str]  # those of names() to run

    @staticmethod
    @abstractmethod
    def names() -> list[str]:
        """The rows that ROWS can choose from."""

    @abstractmethod
    def plan(self) -> Iterator[str]:
        """Prepare, and give the commands for "measure" to run."""

    @abstractmethod
    def report(self, results: Results) -> Iterator[str]:
        """Check the results, and give paragraphs of Markdown."""


def output(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"bench: {command[0]} failed with status {done.returncode}")
    return done.stdout.strip()


def table(head: list[str], body: Iterable[list[str]]) -> str:
    """Markdown that lines up in a terminal too."""
    lines = [head, *body]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        f"| {' | '.join([title.ljust(first), *map(str.rjust, cells, widths)])} |"
        for title, *cells in lines
    )
