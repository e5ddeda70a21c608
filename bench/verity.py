# SPDX-License-Identifier: GPL-2.0-only
"""The sections that make a dm-verity volume, and read through one, beside SHA-256."""

import os
from collections.abc import Iterator
from pathlib import Path

from drivers import SIMD
from provider import with_provider
from rows import GIB, MIB
from section import TOP, Results, Section, fastest, nanoseconds, output, table, write_noise
from speed import with_target

ROUNDS = 5
# By the number of threads, the least speed of "format" over veritysetup's
FORMAT_TARGETS = {1: 3, 2: 4.5}
SALT = bytes(range(32)).hex()
# The guest holds this much in memory.
READ_SIZE = 256 * MIB
PROGRAMS: dict[str, list[str | Path]] = {
    "sha256": ["veritysetup"],
    "blake3": [TOP / "tools/blake3ctl", "verity"],
}


def prepare(image: Path, size: int) -> None:
    output("make", "-s", "-C", TOP / "tools")
    # The tool would name the change since an earlier section's tree.
    Path(f"{image}.b3tree").unlink(missing_ok=True)
    write_noise(image, size)


def format_command(algorithm: str, image: Path) -> list[str | Path]:
    options = [f"--hash={algorithm}", f"--salt={SALT}", f"--root-hash-file={image}.root"]
    return [*PROGRAMS[algorithm], "format", image, f"{image}.{algorithm}", *options]


class VerityFormat(Section):
    NAMES = ["verity-format"]

    # It needs no kernel of ours, so it runs on the host, afterwards.
    def report(self, results: Results) -> Iterator[str]:
        image = self.dir / "image"
        prepare(image, GIB)
        cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))]
        theirs, ours = format_command("sha256", image), format_command("blake3", image)
        bridged = [*with_provider(), "veritysetup", *ours[len(PROGRAMS["blake3"]) :]]
        runs = {
            "`veritysetup format`, SHA-256": (theirs, 1),
            "`veritysetup format`, through the provider": (bridged, 1),
            "`blake3ctl verity format`, one thread": (ours, 1),
        }
        if len(cpus) > 1:
            runs["`blake3ctl verity format`, two threads"] = (ours, 2)

        times: dict[str, list[int]] = {name: [] for name in runs}
        for _ in range(ROUNDS):
            for name, (command, threads) in runs.items():
                for algorithm in PROGRAMS:
                    Path(f"{image}.{algorithm}").unlink(missing_ok=True)
                times[name].append(nanoseconds("taskset", "-c", ",".join(cpus[:threads]), *command))

        best = {name: min(ns) for name, ns in times.items()}
        peer = next(iter(best.values()))
        body = []
        for name, (command, threads) in runs.items():
            ratio, target = peer / best[name], FORMAT_TARGETS[threads]
            cell = with_target(ratio, target) if command == ours else f"{ratio:.2f}"
            body.append([name, f"{GIB / best[name]:.2f}", cell])
        yield "## Formatting a 1 GiB image in the page cache"
        yield "On the host, with a 32-byte salt, until the tree is on the disk."
        yield table(["Program", "GB/s", "Over veritysetup"], body)


class VerityRead(Section):
    NAMES = ["verity-read"]

    def plan(self) -> Iterator[str]:
        if self.machine != "uml":
            return
        image = self.dir / "volume"
        prepare(image, READ_SIZE)
        yield "load timed sha256"
        yield "cp volume /tmp"
        yield "data=$(losetup -rf --show /tmp/volume)"
        yield f'add_volume unverified "0 {READ_SIZE // 512} linear $data 0"'
        for algorithm, drivers in ("blake3", SIMD), ("sha256", ["sha256-ni"]):
            output(*format_command(algorithm, image))
            root = Path(f"{image}.root").read_text()
            yield f"hash=$(losetup -rf --show volume.{algorithm})"
            yield f"present {' '.join(drivers)}"
            # dm-verity takes a driver's name too, and fails the read if a digest is wrong.
            yield (
                f'for driver in "${{drivers[@]}}"; do add_volume $driver "0 {READ_SIZE // 512} '
                f'verity 1 $data $hash 4096 4096 {READ_SIZE // 4096} 1 $driver {root} {SALT}"; done'
            )
        yield f"time_volumes {ROUNDS}"

    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading through dm-verity"
        if not results:
            yield "Left out: it runs only in User-Mode Linux."
            return
        best = {name: fastest(runs) for name, runs in results["volume"].items()}
        peer = best.get("sha256-ni")
        yield (
            f"{READ_SIZE // MIB} MiB from a loop device in memory, by direct reads of 4 MiB,"
            " in salted 4 KiB blocks. The unverified row is dm-linear on the same device."
        )
        yield table(
            ["Driver", "GB/s", "Over SHA-NI"],
            (
                [name, f"{READ_SIZE / us / 1000:.2f}", f"{peer / us:.2f}" if peer else "-"]
                for name, us in best.items()
            ),
        )
