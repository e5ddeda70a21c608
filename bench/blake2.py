# SPDX-License-Identifier: GPL-2.0-only
"""The section that times BLAKE2b, beside the kernel's own code and the blake2b_simd crate."""

import sys
from collections.abc import Iterator

from rows import KIB, MIB
from section import BESIDE_CRATE, Results, Section, fastest, output, table
from speed import PASSES, ROUNDS, with_target

SIZES = {4 * KIB: "4 KiB", MIB: "1 MiB"}
# The kernel has one of these.
GENERIC = ["blake2b-256-generic", "blake2b-256-lib"]
# By way: its title, its driver, the messages in a call, and its target over the generic code
WAYS = {
    "one": ("One message", "blake2b-256-avx2", 1, None),
    "bp": ("BLAKE2bp", "blake2b-bp", 1, 2),
    "four": ("Four messages", "blake2b-four", 4, 2),
}


class Blake2b(Section):
    NAMES = ["blake2b"]

    def plan(self) -> Iterator[str]:
        drivers = " ".join(GENERIC + [driver for _, driver, _, _ in WAYS.values()])
        yield "load timed blake2b-256"
        for size in [*SIZES] * PASSES:
            job = f"digest 0 {size} {size} {MIB} {MIB // size} {ROUNDS}"
            yield f"time_row {size} '{job}' {drivers} | sed s/^speed/blake2b/"

    def report(self, results: Results) -> Iterator[str]:
        yield "## BLAKE2b, GB/s"
        if not any("blake2b-256-avx2" in drivers for drivers in results.values()):
            yield "This CPU has no AVX2."
            return
        yield "Ours runs in the kernel beside the generic code, and in a process beside the crate."

        body = []
        lines = output(BESIDE_CRATE, "blake2b_simd", str(PASSES * ROUNDS), *map(str, SIZES))
        for size, way, our_ns, crate_ns in map(str.split, lines.splitlines()):
            title, driver, messages, target = WAYS[way]
            runs = results[size]
            [generic] = runs.keys() & GENERIC
            if way != "bp" and runs[driver][0][1] != runs[generic][0][1]:
                sys.exit(f"bench: the digests of {driver} and {generic} differ")
            ours = messages * MIB / fastest(runs[driver])
            kernels = MIB / fastest(runs[generic])
            here, crate = (messages * int(size) / int(ns) for ns in (our_ns, crate_ns))
            body.append(
                [
                    f"{title}, {SIZES[int(size)]}",
                    f"{ours:.2f} / {kernels:.2f}",
                    with_target(ours / kernels, target) if target else f"{ours / kernels:.2f}",
                    f"{here:.2f} / {crate:.2f}",
                    with_target(here / crate, 1),
                ]
            )
        yield table(["Work", "Ours / generic", "Ratio", "Ours / `blake2b_simd`", "Ratio"], body)
