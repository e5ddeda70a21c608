# SPDX-License-Identifier: GPL-2.0-only
"""What the sections of the report share."""

import os
import random
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

TOP = Path(__file__).resolve().parent.parent
TOOL = TOP / "tools/blake3ctl"
BESIDE_CRATE = TOP / "bench/beside-crate"

# One section's results: by row and driver, the values of each line of output
Results = dict[str, dict[str, list[list[str]]]]


@dataclass
class Section(ABC):
    machine: str  # "host", or one in scripts/machines/
    dir: Path  # the plan's working directory, read-only in a guest
    rows: list[str]  # those of names() to run
    NAMES: ClassVar[list[str]]

    @classmethod
    def names(cls) -> list[str]:
        """The rows that ROWS can choose from."""
        return cls.NAMES

    def plan(self) -> Iterator[str]:
        """Prepare, and give any commands for "measure" to run."""
        yield from ()

    @abstractmethod
    def report(self, results: Results) -> Iterator[str]:
        """Check the results, and give paragraphs of Markdown."""


def has_flag(flag: str) -> bool:
    return flag in Path("/proc/cpuinfo").read_text().split()


def output(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"bench: {command[0]} failed with status {done.returncode}")
    return done.stdout.strip()


def nanoseconds(*command: str | Path) -> int:
    start = time.perf_counter_ns()
    output(*command)
    return time.perf_counter_ns() - start


def fastest(runs: list[list[str]]) -> int:
    """Each run starts with its time."""
    return min(int(run[0]) for run in runs)


def write_noise(path: Path, size: int) -> None:
    piece = random.randbytes(1 << 20)
    with open(path, "wb") as file:
        file.writelines([piece] * (size // len(piece)))
        # Or it would be written back while the clock runs.
        os.fsync(file.fileno())


def table(head: list[str], body: Iterable[list[str]]) -> str:
    """Markdown that lines up in a terminal too."""
    lines = [head, *body]
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(
        f"| {' | '.join([title.ljust(first), *map(str.rjust, cells, widths)])} |"
        for title, *cells in lines
    )
