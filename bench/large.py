# SPDX-License-Identifier: GPL-2.0-only
"""The section that hashes a large file with blake3ctl, beside b3sum."""

import os
from collections.abc import Iterator
from pathlib import Path

from rows import GIB
from section import TOOL, TOP, Results, Section, nanoseconds, output, table
from speed import ratio
from verity import prepare

# The command, and the least that its speed over b3sum's may be: with AVX-512, and without
COMMANDS = {
    "sum-large": ("sum", (1.15, 1.1)),
    "image-tree": ("image tree", (0.87, 0.87)),
    "files-seal": ("files seal", (0.87, 0.87)),
}


class LargeFile(Section):
    NAMES = list(COMMANDS)

    def report(self, results: Results) -> Iterator[str]:
        file = self.dir / "image"
        prepare(file, GIB)
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))]
        body = []
        for words, targets in (COMMANDS[row] for row in self.rows):
            programs: list[list[str | Path]] = [[TOOL, *words.split()], [b3sum]]
            for count in [1, 2][: len(cpus)]:
                pinned = "taskset", "-c", ",".join(cpus[:count])
                rounds = [[nanoseconds(*pinned, *p, file) for p in programs] for _ in range(7)]
                ours, theirs = (GIB / min(times) for times in zip(*rounds, strict=True))
                speeds = f"{ours:.2f}", f"{theirs:.2f}", ratio(ours / theirs, targets)
                body.append([f"`blake3ctl {words}`", str(count), *speeds])
        yield "## Hashing 1 GiB in the page cache, GB/s"
        yield f"On the host, beside {output(b3sum, '--version')}."
        yield table(["Command", "CPUs", "Ours", "`b3sum`", "Ratio"], body)
