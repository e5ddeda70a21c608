# SPDX-License-Identifier: GPL-2.0-only
"""The section that times every driver through the crypto API."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from drivers import ALGORITHMS, BLAKE3, ISAS, PEERS
from rows import FLAT, MIB, ROWS, Row
from section import Results, Section, fastest, has_flag, table

# The rows take turns too, so that a busy spell does not spoil any one of them.
PASSES = 3
ROUNDS = 15
NOISE = 0.03

# GB/s, by driver
Speeds = dict[str, float]


def speed_of(row: Row, results: Results) -> Speeds:
    return {d: row.length * row.repeat / fastest(runs) for d, runs in results[row.name].items()}


def speeds(results: Results) -> list[tuple[Row, Speeds]]:
    return [(row, speed_of(row, results)) for row in ROWS if row.name in results]


def check_digests(results: Results, *families: Iterable[str]) -> None:
    for row, drivers in results.items():
        for family in families:
            sums = {(d, checksum) for d in family for _, checksum in drivers.get(d, [])}
            if len({checksum for _, checksum in sums}) > 1:
                sys.exit(f"bench: digests differ in {row}: {sorted(sums)}")


def with_target(ratio: float, target: float) -> str:
    cell = f"{ratio:.2f} ({target})"
    return f"**{cell}**" if round(ratio, 2) < round(target * (1 - NOISE), 2) else cell


def ratio(value: float, targets: Sequence[float]) -> str:
    """With the target for this CPU, if there are any: with AVX-512, and without."""
    return with_target(value, targets[not has_flag("avx512vl")]) if targets else f"{value:.2f}"


def over_upstream(row: Row, speed: Speeds, isa: str) -> str:
    ratio = speed[f"blake3-{isa}"] / speed[f"upstream-{isa}"]
    return with_target(ratio, row.targets[isa]) if isa in row.targets else f"{ratio:.2f}"


def by_isa(
    rows: list[tuple[Row, Speeds]], isas: list[str], cell: Callable[[Speeds, str], str]
) -> str:
    body = ([row.title, *(cell(speed, isa) for isa in isas)] for row, speed in rows)
    return table(["Work", *(ISAS[isa] for isa in isas)], body)


class Speed(Section):
    NAMES = [row.name for row in ROWS]

    def plan(self) -> Iterator[str]:
        passes, most = (1, 1) if self.machine.startswith("qemu") else (PASSES, ROUNDS)
        yield f"load timed {' '.join(ALGORITHMS)}"
        for row in [row for row in ROWS if row.name in self.rows] * passes:
            rounds = max(1, min(most, 128 * MIB // row.length))
            yield f"time_row {row.name} '{row.work} {row.repeat} {rounds}' {' '.join(row.drivers)}"

    def report(self, results: Results) -> Iterator[str]:
        check_digests(results, *ALGORITHMS.values())
        rows = speeds(results)
        isas = [isa for isa in ISAS if f"blake3-{isa}" in rows[0][1]]

        yield "## BLAKE3, GB/s: ours / upstream's"
        yield by_isa(rows, isas, lambda s, i: f"{s[f'blake3-{i}']:.2f} / {s[f'upstream-{i}']:.2f}")

        yield "## Our speed over upstream's"
        yield f"Targets are in brackets. Bold misses its target by more than {NOISE:.0%}."
        yield table(
            ["Work", *(ISAS[isa] for isa in isas), "Aim"],
            (
                [row.title, *(over_upstream(row, s, isa) for isa in isas)]
                + [f"{row.targets['aim']:.1f}" if "aim" in row.targets else ""]
                for row, s in rows
            ),
        )

        if compared := [(row, s) for row, s in rows if s.keys() - BLAKE3]:
            peers = [peer for peer in PEERS if peer in compared[0][1]]
            yield "## The kernel's other hashes, GB/s"
            yield table(
                ["Work", *peers],
                ([row.title, *(f"{s[peer]:.2f}" for peer in peers)] for row, s in compared),
            )
            yield f"## Our speed over {peers[0]}'s"
            yield by_isa(compared, isas, lambda s, i: f"{s[f'blake3-{i}'] / s[peers[0]]:.2f}")

        if flat := [(row, s) for row, s in rows if row in FLAT]:
            yield "## Our cost per byte, in picoseconds"
            yield by_isa(flat, isas, lambda s, i: f"{1000 / s[f'blake3-{i}']:.0f}")
