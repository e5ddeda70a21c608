# SPDX-License-Identifier: GPL-2.0-only
"""The section that hashes a folder of small files."""

import os
import random
from collections.abc import Iterator

from section import TOOL, TOP, Results, Section, nanoseconds, output
from speed import with_target

FOLDERS, FILES, MAX_SIZE = 250, 200, 4096
TARGET = 1.5


class Folder(Section):
    NAMES = ["sum-folder"]

    def report(self, results: Results) -> Iterator[str]:
        output("make", "-s", "-C", TOP / "tools")
        top, listed = self.dir / "folder", self.dir / "list"
        for folder in (top / str(number) for number in range(FOLDERS)):
            folder.mkdir(parents=True)
            for name in range(FILES):
                (folder / str(name)).write_bytes(random.randbytes(random.randrange(MAX_SIZE)))
        # Or they would be written back while the clock runs.
        output("sync", "--file-system", top)
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))

        def run(script: str) -> int:
            shell = ("sh", "-c", f'{script} >"$3"', TOOL, b3sum, top, listed)
            return nanoseconds("taskset", "-c", cpus, *shell)

        scripts = 'find "$2" -type f -print0 | xargs -0 "$1"', '"$0" sum -r "$2"'
        rounds = [tuple(map(run, scripts)) for _ in range(7)]
        theirs, ours = map(min, zip(*rounds, strict=True))
        output(b3sum, "--check", "--quiet", listed)
        yield f"## Hashing {FOLDERS * FILES:,} files of up to {MAX_SIZE} bytes in the page cache"
        yield (
            f"On the host's CPUs {cpus}, `blake3ctl sum -r` takes {ours / 1e6:.0f} ms and"
            f" `find | xargs b3sum` {theirs / 1e6:.0f} ms."
            f" The ratio is {with_target(theirs / ours, TARGET)}."
        )
