# SPDX-License-Identifier: GPL-2.0-only
"""The section that times fs-verity's batches, beside SHA-256."""

from collections.abc import Iterator

from drivers import ISAS, SIMD
from rows import KIB, Row
from section import Results, Section, table
from speed import PASSES, ROUNDS, check_digests, speed_of

PEERS = {"sha256-ni": "SHA-NI", "sha256-ni-2x": "Two-way SHA-NI"}
# The least that AVX-512's speed over each peer's may be, in 4 KiB blocks
TARGETS = {"sha256-ni": 2.0, "sha256-ni-2x": 1.25}
# As in the patches
BATCH = 8
BATCHES = [
    Row("fsverity-4k", "4 KiB blocks", "many", BATCH * 4 * KIB, TARGETS),
    Row("fsverity-salted", "4 KiB blocks, salted", "many", BATCH * 4 * KIB, TARGETS, 64),
    Row("fsverity-1k", "1 KiB blocks", "many", BATCH * KIB, {}, step=KIB),
]


class Batches(Section):
    NAMES = [row.name for row in BATCHES]

    def plan(self) -> Iterator[str]:
        yield "load timed sha256"
        for row in [row for row in BATCHES if row.name in self.rows] * PASSES:
            job = f"'{row.work} {row.repeat} {ROUNDS}' {' '.join([*SIMD, *PEERS])}"
            yield f"time_row {row.name} {job} | sed s/^speed/batch/"

    def report(self, results: Results) -> Iterator[str]:
        names = {f"blake3-{isa}": name for isa, name in ISAS.items()} | PEERS
        peers = [peer for peer in PEERS if any(peer in runs for runs in results.values())]
        check_digests(results, SIMD, PEERS)
        lines = []
        for row in (row for row in BATCHES if row.name in results):
            speed = speed_of(row, results)
            for driver, ours in speed.items():
                aim = {p: f" ({row.targets[p]})" for p in row.targets if driver == "blake3-avx512"}
                ratios = (f"{ours / speed[peer]:.2f}{aim.get(peer, '')}" for peer in peers)
                lines.append([f"{row.title}: {names[driver]}", f"{ours:.2f}", *ratios])
        yield "## fs-verity's batches"
        yield (
            f"{BATCH} blocks to a call, as the patches make them. Two-way SHA-NI is the"
            " assembly that Linux 7.3's fs-verity uses. Targets are in brackets."
        )
        yield table(["Work", "GB/s", *(f"Over {PEERS[peer]}" for peer in peers)], lines)
