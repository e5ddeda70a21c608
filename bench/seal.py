# SPDX-License-Identifier: GPL-2.0-only
"""The section that seals from a publisher's SHA-256 list."""

import hashlib
import os
import random
from collections.abc import Iterator
from pathlib import Path

from rows import GIB, KIB, MIB
from section import TOOL, TOP, Results, Section, nanoseconds, output, table, write_noise

ROUNDS = 5
LARGE, MOST_OF_OPENSSL = GIB, 1.1
# The number and size of the files that all CPUs share
MANY = [(32, 16 * MIB), (4096, 128 * KIB)]
SPARSE_SIZES = [GIB, 10 * GIB]
COUNTS = [10_000, 100_000]


def pinned(count: int) -> list[str | Path]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))]


def seal(folder: Path) -> list[str | Path]:
    return [TOOL, "files", "seal", f"--from={folder}.sums", folder]


def publish(folder: Path) -> None:
    with open(f"{folder}.sums", "w") as sums:
        for path in filter(Path.is_file, folder.rglob("*")):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            print(f"{digest}  {path.relative_to(folder)}", file=sums)
    # Or the files would be written back while the clock runs.
    output("sync", "--file-system", folder)


def milliseconds(*commands: list[str | Path]) -> list[float]:
    """The best time of each. They take turns, so that a busy spell slows them all."""
    rounds = [[nanoseconds(*command) for command in commands] for _ in range(ROUNDS)]
    return [min(times) / 1e6 for times in zip(*rounds, strict=True)]


class SealFrom(Section):
    NAMES = ["seal-from-large", "seal-from-many", "seal-from-memory", "seal-from-count"]

    def new_folder(self, name: str) -> Path:
        folder = self.dir / f"seal-{name}"
        folder.mkdir()
        return folder

    def make_files(self, count: int, size: int) -> Path:
        folder = self.new_folder(f"{count}x{size}")
        for number in range(count):
            path = folder / str(number // 200) / str(number)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(random.randbytes(size))
        publish(folder)
        return folder

    def large(self) -> str:
        folder = self.new_folder("large")
        write_noise(folder / "file", LARGE)
        publish(folder)
        ours, theirs = milliseconds(
            [*pinned(2), *seal(folder)], [*pinned(2), "openssl", "dgst", "-sha256", folder / "file"]
        )
        cell = f"{ours / theirs:.2f} (at most {MOST_OF_OPENSSL})"
        return (
            f"On two CPUs, one file of {LARGE // MIB} MiB takes {ours:.0f} ms, and"
            f" `openssl dgst -sha256` {theirs:.0f} ms. The ratio is"
            f" {cell if ours / theirs <= MOST_OF_OPENSSL else f'**{cell}**'}."
        )

    def many(self) -> str:
        cpus, body = len(os.sched_getaffinity(0)), []
        for count, size in MANY:
            command = seal(self.make_files(count, size))
            one, every = milliseconds([*pinned(1), *command], command)
            cells = f"{one:.0f}", f"{every:.0f}", f"{one / every:.2f}"
            body.append([f"{count:,} of {size // KIB:,} KiB", *cells])
        return table(["Files", "One CPU, ms", f"All {cpus}, ms", "Ratio"], body)

    def memory(self) -> str:
        body, peak = [], self.dir / "peak"
        for size in SPARSE_SIZES:
            folder = self.new_folder(f"sparse-{size}")
            output("truncate", "-s", str(size), folder / "file")
            publish(folder)
            output("time", "-f", "%M", "-o", peak, *seal(folder))
            body.append([f"{size // MIB:,} MiB", f"{int(peak.read_text()) / KIB:.1f}"])
        return table(["One sparse file", "Peak memory, MiB"], body)

    def count(self) -> str:
        times = milliseconds(*(seal(self.make_files(count, KIB)) for count in COUNTS))
        body = [
            [f"{count:,}", f"{time:.0f}", f"{1000 * time / count:.1f}"]
            for count, time in zip(COUNTS, times, strict=True)
        ]
        return table(["Files of 1 KiB", "ms", "µs a file"], body)

    def report(self, results: Results) -> Iterator[str]:
        output("make", "-s", "-C", TOP / "tools")
        yield "## `blake3ctl files seal --from`, on the host and in the page cache"
        parts = self.large, self.many, self.memory, self.count
        for name, part in zip(self.NAMES, parts, strict=True):
            if name in self.rows:
                yield part()
