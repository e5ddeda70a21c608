# SPDX-License-Identifier: GPL-2.0-only
"""The sections that read through the image target and batched dm-verity, and make a tree."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rows import GIB, MIB
from section import TOP, Results, Section, nanoseconds, output, table
from speed import with_target
from verity import SALT, format_command, prepare

TOOL = TOP / "tools/blake3ctl"
# The least that dm-verity's added time over ours may be: with 512-bit AVX-512, and without
READS = {
    "1048576x1": ("1 MiB", 3.2, 2.1),
    "131072x1": ("128 KiB", 3.2, 2.1),
    "4096x32": ("4 KiB, 32 in flight", 2.4, 2.1),
    "4096x1": ("4 KiB, alone", 1.7, 1.7),
}
# The targets are for the first.
RIGS = {
    "SHA-NI, on `brd`": ("6.12", "1", "/dev/ram0"),
    "SHA-NI, on `null_blk`, which completes in an interrupt": ("6.12", "1", "/dev/nullb0"),
    "Linux 7.3's two-way SHA-NI, on `brd`": ("7.3", "1", "/dev/ram0"),
    "The same on two CPUs": ("7.3", "2", "/dev/ram0"),
}
# The same for batched dm-verity, by the rig and the size of a read
BATCHED = {(0, "1 MiB"): (2.7, 1.9), (0, "128 KiB"): (2.7, 1.9), (0, "4 KiB, alone"): (1.1, 1.1)}
BATCHED |= {(0, "4 KiB, 32 in flight"): (1.1, 1.1), (2, "1 MiB"): (1.5, 1.1)}
BATCHED |= {(2, "128 KiB"): (1.5, 1.1)}
TREE_TARGET = 1.15


def ratio(value: float, targets: Sequence[float]) -> str:
    """With the target for this CPU, if there are any: with AVX-512, and without."""
    if not targets:
        return f"{value:.2f}"
    return with_target(value, targets[" avx512vl" not in Path("/proc/cpuinfo").read_text()])


class ImageRead(Section):
    NAMES = ["image-read", "verity-batch"]

    # It boots kernels of its own, afterwards.
    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading through the image target, and through batched dm-verity"
        flags = Path("/proc/cpuinfo").read_text()
        if self.machine != "uml" or " sha_ni" not in flags:
            yield "Left out: it runs only in User-Mode Linux, on a CPU with SHA-NI."
            return
        image = self.dir / "image"
        prepare(image, 128 * MIB)
        for algorithm in "sha256", "blake3":
            output(*format_command(algorithm, image))
            image.with_suffix(".root").rename(self.dir / f"{algorithm}.root")
        (self.dir / "salt").write_text(SALT)
        (self.dir / "digest").write_text(output(TOOL, "image", "tree", image)[:64])
        output("gcc", "-O2", "-o", self.dir / "timer", TOP / "bench/image/timer.c")

        yield (
            "The microseconds that a target adds to a direct read, beyond dm-linear's, and"
            " SHA-256 dm-verity's over ours. `brd` completes a read inside the call that"
            " submits it, which flatters a check that needs no worker."
        )
        for rig, (title, arguments) in enumerate(RIGS.items()):
            if "image-read" not in self.rows and (rig, "1 MiB") not in BATCHED:
                continue
            lines = output(TOP / "bench/image/run", self.dir, *arguments).splitlines()
            times = {(reads, name): int(ns) / 1000 for reads, name, ns in map(str.split, lines)}
            body = []
            for reads, (name, *targets) in READS.items():
                linear = times[reads, "linear"]
                ours, verity, tasklet, batched = (
                    times[reads, target] - linear
                    for target in ("blake3", "verity", "tasklet", "batched")
                )
                cells = [f"{us:.2f}" for us in (linear, verity, tasklet, ours)]
                cells += [ratio(verity / ours, [] if rig else targets), f"{tasklet / ours:.2f}"]
                cells += [f"{batched:.2f}", ratio(verity / batched, BATCHED.get((rig, name), []))]
                body.append([name, *cells])
            yield f"### {title}"
            head = ["Reads", "dm-linear", "SHA-256", "In a tasklet", "Image", "Ratio"]
            yield table([*head, "Over the tasklet", "Batched", "Ratio"], body)


class ImageTree(Section):
    NAMES = ["image-tree"]

    def report(self, results: Results) -> Iterator[str]:
        image = self.dir / "image"
        prepare(image, GIB)
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        rounds = [
            (nanoseconds(TOOL, "image", "tree", image), nanoseconds(b3sum, image)) for _ in range(7)
        ]
        ours, theirs = map(min, zip(*rounds, strict=True))
        yield "## Making the tree of a 1 GiB image in the page cache"
        yield (
            f"On the host's CPUs, `blake3ctl image tree` takes {ours / 1e6:.0f} ms and `b3sum`"
            f" {theirs / 1e6:.0f} ms: {ours / theirs:.2f} times as long (at most {TREE_TARGET})."
        )
