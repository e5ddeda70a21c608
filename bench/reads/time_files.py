#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""In a guest: time verified files beside their peers, on ext4 on a disk in memory.

Usage: time_files.py reads | time_files.py mounts B3SUM

Each line of output says what was measured, and ends with a whole number. files.py, in the
folder above, prepares the working folder, and reads these lines.
"""

import mmap
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

DISK, MOUNT = Path("/tmp/disk"), Path("/tmp/mount")
TOOL = Path("blake3ctl").absolute()
BUFFER = bytearray(1 << 20)
WINDOW = 64 << 20


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def drop_caches() -> None:
    """Free the pages to the allocator's main lists, so that each trial gets them in rising order.

    A CPU's own list would reverse their order at each trial. User-Mode Linux takes nearly twice as
    long to map pages in falling order, whichever file system they belong to.
    """
    own_list = Path("/proc/sys/vm/percpu_pagelist_high_fraction")
    own_list.write_text("1000")
    Path("/proc/sys/vm/drop_caches").write_text("3")
    own_list.write_text("0")


def use_two_way(is_on: bool) -> None:
    Path("/sys/module/libsha256/parameters/two_way").write_text("NY"[is_on])


def kib(*names: str) -> int:
    text = Path("/proc/meminfo").read_text()
    return sum(int(re.findall(rf"(?m)^{name}: *(\d+)", text)[0]) for name in names)


def microseconds(work: Callable[[], object]) -> int:
    start = time.perf_counter_ns()
    work()
    return (time.perf_counter_ns() - start) // 1000


def read(path: Path) -> None:
    with open(path, "rb", buffering=0) as file:
        while file.readinto(BUFFER):
            pass


def touch_pages(path: Path) -> None:
    """In windows: User-Mode Linux takes one of the host's 65,530 mappings for each page."""
    with open(path, "rb") as file:
        for at in range(0, path.stat().st_size, WINDOW):
            with mmap.mmap(file.fileno(), WINDOW, prot=mmap.PROT_READ, offset=at) as pages:
                pages[:: mmap.PAGESIZE]


def read_at_random(path: Path) -> None:
    with open(path, "rb", buffering=0) as file:
        for block in random.Random(1).sample(range(path.stat().st_size // 4096), 1000):
            os.pread(file.fileno(), 4096, 4096 * block)


def reads() -> None:
    (DISK / "folder").mkdir()
    for name in "plain", "fsverity", "folder/file":
        run("cp", "file", DISK / name)
    run("fsverity", "enable", "--hash-alg=1", DISK / "fsverity")
    run(TOOL, "files", "mount", DISK / "folder", run(TOOL, "files", "seal", DISK / "folder"), MOUNT)
    os.sync()
    ways = {"plain": DISK / "plain", "files": MOUNT / "file"}
    ways |= dict.fromkeys(["sha-ni", "two-way"], DISK / "fsverity")
    for way, path in [*ways.items()] * 7:
        use_two_way(way == "two-way")
        for work in touch_pages, read_at_random, read:
            drop_caches()
            before = kib("Cached")
            print(work.__name__, way, microseconds(partial(work, path)))
        print("cache", way, kib("Cached") - before)
        for _ in range(3):
            print("cached", way, microseconds(partial(read, path)))


def time_mount(label: str, source: Path, digest: str) -> None:
    drop_caches()
    before = kib("SUnreclaim", "VmallocUsed")
    report = Path("/tmp/peak")
    command = "time", "-f%M", "-o", report, TOOL, "files", "mount", source, digest, MOUNT
    print("mount", label, microseconds(partial(run, *command)))
    print("tool", label, report.read_text().strip())
    drop_caches()
    print("kernel", label, kib("SUnreclaim", "VmallocUsed") - before)
    run("umount", MOUNT)


def mounts(b3sum: str) -> None:
    folder, made = DISK / "folder", 0
    for count in 10_000, 50_000, 100_000:
        for number in range(made, count):
            if number % 200 == 0:
                (inner := folder / str(number)).mkdir(parents=True)
            (inner / str(number)).write_bytes(random.randbytes(random.randrange(4096)))
        made = count
        # Or the seal would name each new file.
        (folder / "B3SUMS").unlink(missing_ok=True)
        digest = run(TOOL, "files", "seal", folder)
        os.sync()
        for _ in range(3):
            time_mount(str(count), folder, digest)
            drop_caches()
            check = partial(run, b3sum, "--check", "--quiet", "B3SUMS", cwd=folder)
            print("b3sum", count, microseconds(check))
    for sparse in sorted(Path().glob("*GiB")) * 3:
        time_mount(sparse.name, sparse, sparse.with_suffix(".digest").read_text())


def main() -> None:
    for folder in DISK, MOUNT, Path("/run"):
        folder.mkdir()
    options = "-q", "-t", "ext4", "-b", "4096", "-N", "120000", "-O", "verity,^has_journal"
    run("mke2fs", *options, "/dev/ram0")
    run("mount", "/dev/ram0", DISK)
    if sys.argv[1] == "reads":
        reads()
    else:
        mounts(sys.argv[2])


if __name__ == "__main__":
    main()
