# SPDX-License-Identifier: GPL-2.0-only
"""The sections that read from a slow disk. reads/time_loaders.py takes the times."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from files import PEERS
from reads import CPUS, FILE_SIZE, LEFT_OUT, make_image, medians
from rows import MIB
from section import TOOL, TOP, Results, Section, has_flag, output, table
from speed import ratio, with_target
from verity import prepare

DISK = "The disk gives 400 MB/s after 25 ms, and has 4 MiB of read-ahead."
BYTES_PER_US = 400
# By method: its title, and the least share of the disk that verified files may get
METHODS = {
    "read": ("`read`, 1 MiB at a time", 0.75),
    "mmap": ("`mmap`, in order", 0.70),
    "threads": ("16 threads, 2 MiB each", 0.85),
    "direct": ("`O_DIRECT`, 64 MiB at a time", 0.75),
    "aio": ("AIO, 16 direct reads of 8 MiB", 0.85),
    "uring": ("io_uring, the same", 0.85),
}


def prepare_loader(dir: Path) -> None:
    (dir / "content").mkdir(exist_ok=True)
    prepare(dir / "content/file", FILE_SIZE)
    shutil.copy(TOOL, dir)
    source = TOP / "bench/reads/loader.c"
    output("gcc", "-O2", "-D_GNU_SOURCE", "-static", "-o", dir / "loader", source, "-luring")


def share(us: float) -> float:
    return FILE_SIZE / us / BYTES_PER_US


class FileLoaders(Section):
    NAMES = ["loader-files"]

    def report(self, results: Results) -> Iterator[str]:
        yield "## Loading a file from a slow disk, as a share of that disk's speed"
        if self.machine != "uml" or not has_flag("sha_ni"):
            yield LEFT_OUT
            return
        prepare_loader(self.dir)
        yield f"{FILE_SIZE // MIB} MiB on ext4, from its `open`, with no page cached. {DISK}"
        for cpus in CPUS:
            got = medians(cpus, self.dir, "time_loaders.py", "files")
            body = []
            for method, (title, target) in METHODS.items():
                ours, *peers = (share(got[f"slow {method} {name}"]) for name in PEERS)
                body.append([title, with_target(ours, target), *map("{:.2f}".format, peers)])
            for title, key in (
                ("MiB fetched by 16 scattered faults (8)", "slow faults {} fetched"),
                ("MiB cached after `O_DIRECT` (16)", "slow direct {} cached"),
            ):
                body.append([title, *(f"{got[key.format(name)] / MIB:.1f}" for name in PEERS)])
            fast = {name: FILE_SIZE / got[f"fast direct {name}"] / 1000 for name in PEERS}
            body.append(["`O_DIRECT` with no delay, GB/s", *map("{:.2f}".format, fast.values())])
            targets = {"sha-ni": (3, 2.4) * (cpus == 1)}
            over = (ratio(fast["files"] / fast[name], targets.get(name, ())) for name in PEERS)
            body.append(["The same: verified files over each", *over])
            yield f"### On {cpus} CPU{'s' * (cpus > 1)}"
            yield table(["Work", *PEERS.values()], body)


class ImageLoaders(Section):
    NAMES = ["loader-image"]

    def report(self, results: Results) -> Iterator[str]:
        yield "## Loading a file in an image from a slow disk, as a share of that disk's speed"
        if self.machine != "uml":
            yield LEFT_OUT
            return
        prepare_loader(self.dir)
        make_image(self.dir)
        got = medians(1, self.dir, "time_loaders.py", "image")
        body = []
        for sector in 512, 4096:
            for method in "read", "mmap":
                ours, plain = (share(got[f"{sector} {method} {x}"]) for x in ("image", "plain"))
                title = f"{METHODS[method][0]}; sectors of {sector}"
                body.append([title, f"{ours:.2f}", f"{plain:.2f}", with_target(ours / plain, 0.8)])
        yield f"An erofs image on ext4, on one CPU. {DISK}"
        yield table(["Work", "Image", "Unverified", "Ratio"], body)
