# SPDX-License-Identifier: GPL-2.0-only
"""The section that times AVX-512 in both widths, and what each costs other code."""

from collections.abc import Iterator
from pathlib import Path

from rows import KIB, ROWS, Row
from section import Results, Section, fastest, table
from speed import PASSES, ROUNDS

HASHES = [row for row in ROWS if row.name in ("bulk-1m", "bulk-64k", "pages")]
# bulk-64k, and then a chain of multiplications
SCALAR = Row("scalar", "", "scalar", 64 * KIB, {}, step=64 * KIB)
WIDTHS = {"0": "256 bits", "1": "512 bits"}


class Width(Section):
    NAMES = ["width"]

    def plan(self) -> Iterator[str]:
        if " avx512vl" not in Path("/proc/cpuinfo").read_text():
            return
        yield "load timed; echo width default $(</sys/module/blake3/parameters/zmm)"
        for zmm in [*WIDTHS] * PASSES:
            yield f"parameters=zmm={zmm} load timed"
            for row in *HASHES, SCALAR:
                # Upstream is always wide, and a lowered clock would outlast its turn.
                drivers = "blake3-avx512" if row is SCALAR else "blake3-avx512 upstream-avx512"
                job = f"'{row.work} {row.repeat} {ROUNDS}' {drivers}"
                yield f"time_row {row.name}-{zmm} {job} | sed s/^speed/width/"

    def report(self, results: Results) -> Iterator[str]:
        yield "## The width of AVX-512"
        if not results:
            yield "This CPU lacks it."
            return

        def ns(row: str, zmm: str, side: str = "blake3") -> int:
            return fastest(results[f"{row}-{zmm}"][f"{side}-avx512"])

        [default] = results["default"]
        yield f"A real kernel takes {WIDTHS[default]} on this CPU, and so do the other sections."
        body = [
            [f"{row.title}, over upstream"]
            + [f"{ns(row.name, zmm, 'upstream') / ns(row.name, zmm):.2f}" for zmm in WIDTHS]
            for row in HASHES
        ]
        scalar = [(ns("scalar", zmm) - ns("bulk-64k", zmm)) / SCALAR.repeat for zmm in WIDTHS]
        body.append(["Scalar code between hashes, in us", *(f"{t / 1e3:.1f}" for t in scalar)])
        yield table(["Work", *WIDTHS.values()], body)
