# SPDX-License-Identifier: GPL-2.0-only
"""The section that gives the library scattered pages, cached and cold."""

from collections.abc import Iterator

from drivers import ISAS, SIMD
from rows import KIB, MIB, Row
from section import Results, Section, table
from speed import PASSES, ROUNDS, check_digests, speed_of, with_target

CACHED = Row("scattered-cached", "", "pages", 256 * KIB, {}, window=MIB)
COLD = Row("scattered-cold", "", "pages", 256 * KIB, {"avx512": 0.85, "avx2": 0.85}, window=0)


class Scattered(Section):
    NAMES = ["cold-pages"]

    def plan(self) -> Iterator[str]:
        yield "load timed"
        for row in [CACHED, COLD] * 3 * PASSES:
            job = f"'{row.work} {row.repeat} {ROUNDS // 3}' {' '.join(SIMD)}"
            yield f"time_row {row.name} {job} | sed s/^speed/scattered/"

    def report(self, results: Results) -> Iterator[str]:
        check_digests(results, SIMD)
        cached, cold = speed_of(CACHED, results), speed_of(COLD, results)
        body = []
        for driver in cached:
            isa, share = driver.removeprefix("blake3-"), cold[driver] / cached[driver]
            cell = with_target(share, COLD.targets[isa]) if isa in COLD.targets else f"{share:.2f}"
            body.append([ISAS[isa], f"{cached[driver]:.2f}", f"{cold[driver]:.2f}", cell])
        yield "## 64 scattered pages in one call to `blake3_subtree_many`, GB/s"
        yield table(["Back end", "Cached", "Cold", "Ratio"], body)
