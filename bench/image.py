# SPDX-License-Identifier: GPL-2.0-only
"""The sections that read through the image target, and make its tree."""

from collections.abc import Iterator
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
TREE_TARGET = 1.15


class ImageRead(Section):
    NAMES = ["image-read"]

    # It boots kernels of its own, afterwards.
    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading through the image target"
        flags = Path("/proc/cpuinfo").read_text()
        if self.machine != "uml" or " sha_ni" not in flags:
            yield "Left out: it runs only in User-Mode Linux, on a CPU with SHA-NI."
            return
        image = self.dir / "image"
        prepare(image, 128 * MIB)
        output(*format_command("sha256", image))
        (self.dir / "salt").write_text(SALT)
        (self.dir / "digest").write_text(output(TOOL, "image", "tree", image)[:64])
        output("gcc", "-O2", "-o", self.dir / "timer", TOP / "bench/image/timer.c")

        yield (
            "The microseconds that a target adds to a direct read, beyond dm-linear's, and"
            " dm-verity's over ours. `brd` completes a read inside the call that submits it,"
            " which flatters a check that needs no worker."
        )
        for rig, (title, arguments) in enumerate(RIGS.items()):
            lines = output(TOP / "bench/image/run", self.dir, *arguments).splitlines()
            times = {(reads, name): int(ns) / 1000 for reads, name, ns in map(str.split, lines)}
            body = []
            for reads, (name, wide, narrow) in READS.items():
                linear = times[reads, "linear"]
                ours, verity, tasklet = (
                    times[reads, target] - linear for target in ("blake3", "verity", "tasklet")
                )
                target = wide if " avx512vl" in flags else narrow
                ratio = f"{verity / ours:.2f}" if rig else with_target(verity / ours, target)
                cells = (f"{us:.2f}" for us in (linear, ours, verity))
                body.append([name, *cells, ratio, f"{tasklet:.2f}", f"{tasklet / ours:.2f}"])
            yield f"### {title}"
            head = ["Reads", "dm-linear", "Ours", "dm-verity", "Ratio", "In a tasklet", "Ratio"]
            yield table(head, body)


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
