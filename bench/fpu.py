# SPDX-License-Identifier: GPL-2.0-only
"""The section that counts our FPU sections, which cost nothing in User-Mode Linux."""

from collections.abc import Iterator

from drivers import SIMD
from rows import KIB, MIB, ROWS, Row
from section import Results, Section, table

LIMIT = 32 * KIB


def cell(row: Row, sections: int, largest: int) -> str:
    text = f"{sections * MIB / row.length:.0f} / {largest / KIB:.1f}"
    return f"**{text}**" if largest > LIMIT else text


class Fpu(Section):
    # Abandoning the crowd's hashes would be counted too.
    NAMES = [row.name for row in ROWS if row.name != "crowded"]

    def plan(self) -> Iterator[str]:
        yield "load counted"
        for row in ROWS:
            if row.name in self.rows:
                yield f"count_row {row.name} '{row.work}' {' '.join(SIMD)}"

    def report(self, results: Results) -> Iterator[str]:
        if not results:
            return
        yield "## FPU sections: how many per MiB / the most input in one, in KiB"
        yield table(
            ["Work", *results[self.rows[0]]],
            (
                [row.title, *(cell(row, *map(int, runs[0])) for runs in results[row.name].values())]
                for row in ROWS
                if row.name in results
            ),
        )
