# SPDX-License-Identifier: GPL-2.0-only
"""The sections that read data which no cache holds: from a device, and from a mount."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from rows import KIB, MIB
from section import TOOL, TOP, Results, Section, has_flag, output, table
from speed import ratio
from verity import SALT, format_command, prepare

CPUS = [1, 2][: len(os.sched_getaffinity(0))]
LEFT_OUT = "Left out: it runs only in User-Mode Linux, on a CPU with SHA-NI."

DEVICE_SIZE = 256 * MIB
# The size of a read, how many are in flight, and the bytes in one turn. Then the least that
# our speed over SHA-NI's may be on one CPU: with AVX-512, and without.
READS = {
    "1 MiB": (MIB, 1, 8 * MIB, (3.6, 2.4)),
    "128 KiB": (128 * KIB, 1, 8 * MIB, (3.4, 2.4)),
    "128 KiB, 8 in flight": (128 * KIB, 8, 8 * MIB, ()),
    "4 KiB, 32 in flight": (4 * KIB, 32, 2 * MIB, ()),
    "4 KiB": (4 * KIB, 1, MIB // 2, ()),
}
OVER_TWO_WAY = 1.7, 1.2
STRADDLED = 0.8, 0.8
DEVICES = {
    "image": "Image target",
    "straddled": "Straddling",
    "batched": "Batched dm-verity",
    "sha-ni": "SHA-NI",
    "two-way": "Two-way",
}

FILE_SIZE = 256 * MIB
MOUNTS = {
    "plain": "Unverified: the file on ext4",
    "loop": "Unverified: the image on a loop device",
    "image": "`blake3ctl image mount`",
    "verity": "The image on dm-verity, SHA-NI",
    "verity-two-way": "The image on dm-verity, two-way SHA-NI",
    "fsverity": "The file under fs-verity, SHA-NI",
    "fsverity-two-way": "The file under fs-verity, two-way SHA-NI",
    "fsverity-blake3": "The file under fs-verity, BLAKE3",
}


def boot(cpus: int, dir: Path, *command: str | Path) -> list[list[str]]:
    """The words of each line that a command prints in the patched User-Mode Linux."""
    text = output(TOP / "bench/reads/boot", str(cpus), dir, *command)
    return [line.split() for line in text.splitlines()]


def medians(cpus: int, dir: Path, script: str, *arguments: str) -> dict[str, float]:
    """Each line of the script's ends with a time. The other words say of what."""
    times = defaultdict(list)
    for *what, time in boot(cpus, dir, f"/host{TOP}/bench/reads/{script}", *arguments):
        times[" ".join(what)].append(int(time))
    return {what: median(runs) for what, runs in times.items()}


def protect(image: Path) -> None:
    """Write beside an image what reads/lib.sh needs."""
    for algorithm in "sha256", "blake3":
        output(*format_command(algorithm, image))
        image.with_suffix(".root").rename(image.with_name(f"{algorithm}.root"))
    image.with_name("salt").write_text(SALT)
    image.with_name("digest").write_text(output(TOOL, "image", "tree", image)[:64])


def make_image(dir: Path) -> None:
    """Of the folder "content"."""
    for name in "image", "image.b3tree":
        (dir / name).unlink(missing_ok=True)
    output("mkfs.erofs", dir / "image", dir / "content")
    protect(dir / "image")


class DeviceReads(Section):
    NAMES = ["image-read", "verity-batch"]

    # It boots a kernel of its own, afterwards.
    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading a device whose data is cold, GB/s"
        if self.machine != "uml" or not has_flag("sha_ni"):
            yield LEFT_OUT
            return
        prepare(self.dir / "image", DEVICE_SIZE)
        protect(self.dir / "image")
        yield (
            "In patched Linux 7.3, on a disk that costs no CPU and leaves each read in scattered"
            " pages. SHA-NI and two-way SHA-NI are under that kernel's dm-verity. Straddling is"
            " the image target, with each block in two pages. The ratios are the image target's."
        )
        for cpus in CPUS:
            yield from self.on_cpus(cpus)

    def on_cpus(self, cpus: int) -> Iterator[str]:
        jobs = {name: ":".join(map(str, reads[:3])) for name, reads in READS.items()}
        ns = medians(cpus, self.dir, "devices", *jobs.values())
        body = []
        for name, (_, _, total, targets) in READS.items():
            speed = {device: total / ns[f"{jobs[name]} {device}"] for device in DEVICES}
            aimed = bool(targets) and cpus == 1
            ratios = [
                ratio(speed["image"] / speed["sha-ni"], targets * aimed),
                ratio(speed["image"] / speed["two-way"], OVER_TWO_WAY * aimed),
                ratio(speed["straddled"] / speed["image"], STRADDLED * aimed),
            ]
            body.append([name, *(f"{value:.2f}" for value in speed.values()), *ratios])
        size, _, total, _ = READS["4 KiB"]
        waits = (ns[f"{jobs['4 KiB']} {device}"] * size / total / 1000 for device in DEVICES)
        body.append(["4 KiB: microseconds", *(f"{wait:.1f}" for wait in waits), "", "", ""])
        yield f"### On {cpus} CPU{'s' * (cpus > 1)}"
        head = ["Reads", *DEVICES.values(), "Over SHA-NI", "Over two-way", "Straddling's share"]
        yield table(head, body)


class MountReads(Section):
    NAMES = ["image-mount", "fsverity-read"]

    def report(self, results: Results) -> Iterator[str]:
        yield "## Reading a whole uncached file, GB/s"
        if self.machine != "uml" or not has_flag("sha_ni"):
            yield LEFT_OUT
            return
        (self.dir / "content").mkdir(exist_ok=True)
        prepare(self.dir / "content/file", FILE_SIZE)
        make_image(self.dir)
        shutil.copy(TOOL, self.dir)
        runs = [medians(cpus, self.dir, "mounts") for cpus in CPUS]
        shutil.rmtree(self.dir / "content")

        yield (
            f"{FILE_SIZE // MIB} MiB, by `read` of 1 MiB at a time, in patched Linux 7.3. The"
            " file, and an erofs image of it, lie on ext4 on `brd`, which copies each read."
        )
        yield table(
            ["The file is", *(f"{cpus} CPU{'s' * (cpus > 1)}" for cpus in CPUS)],
            (
                [title, *(f"{FILE_SIZE / us[way] / 1000:.2f}" for us in runs)]
                for way, title in MOUNTS.items()
            ),
        )
