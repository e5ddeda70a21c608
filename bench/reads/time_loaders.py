#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""In a guest: read a file as model loaders do, from ext4 on a slow disk.

Usage: time_loaders.py files|image

Each line of output says what was measured, and ends with a whole number. loaders.py, in the
folder above, prepares the working folder, and reads these lines.
"""

import os
import sys
import time
from pathlib import Path

from time_files import TOOL, kib, run, use_two_way

DISK = Path("/sys/module/bench_slow/parameters")
ROUNDS = 3


def set_delay(is_slow: bool) -> None:
    (DISK / "latency_us").write_text("25000")
    (DISK / "mb_per_s").write_text("400" if is_slow else "0")


def make_disk(sector: int) -> Path:
    """The peers are tuned with 4 MiB of read-ahead."""
    device, folder = f"slow{sector}", Path(f"/tmp/disk{sector}")
    folder.mkdir()
    options = "-q", "-t", "ext4", "-b", "4096", "-O", "verity,^has_journal"
    run("mke2fs", *options, "-E", "lazy_itable_init=0", f"/dev/{device}")
    Path(f"/sys/block/{device}/queue/read_ahead_kb").write_text("4096")
    run("mount", f"/dev/{device}", folder)
    return folder


def measure(label: str, method: str, name: str, path: Path) -> None:
    use_two_way(name == "two-way")
    # Names and inodes stay cached, as they are just after a mount or a download.
    Path("/proc/sys/vm/drop_caches").write_text("1")
    (DISK / "fetched").write_text("0")
    before = kib("Cached")
    print(label, method, name, run("./loader", method, path))
    # Read-ahead may still be under way.
    time.sleep(0.2 * (method == "faults"))
    print(label, method, name, "fetched", (DISK / "fetched").read_text().strip())
    print(label, method, name, "cached", (kib("Cached") - before) * 1024)


def files() -> None:
    disk, mount = make_disk(512), Path("/tmp/mount")
    for folder in mount, disk / "folder":
        folder.mkdir()
    for name in "fsverity", "folder/file":
        run("cp", "content/file", disk / name)
    run("fsverity", "enable", "--hash-alg=1", disk / "fsverity")
    digest = run(TOOL, "files", "seal", disk / "folder")
    os.sync()
    paths = {"files": mount / "file", "plain": disk / "folder/file"}
    paths |= dict.fromkeys(["sha-ni", "two-way"], disk / "fsverity")
    methods = "read", "mmap", "threads", "direct", "aio", "uring", "faults"
    jobs = [("fast", "direct")] * 7 + [("slow", method) for method in methods] * ROUNDS
    for label, method in jobs:
        # A new mount has to prove the file's size again.
        set_delay(False)
        run(TOOL, "files", "mount", disk / "folder", digest, mount)
        set_delay(label == "slow")
        for name, path in paths.items():
            measure(label, method, name, path)
        run("umount", mount)


def image() -> None:
    for sector in 512, 4096:
        set_delay(False)
        disk, mount = make_disk(sector), Path(f"/tmp/mount{sector}")
        mount.mkdir()
        run("cp", "content/file", "image", disk)
        run(TOOL, "image", "mount", disk / "image", Path("digest").read_text(), mount)
        os.sync()
        set_delay(True)
        for name, path in [("image", mount / "file"), ("plain", disk / "file")] * ROUNDS:
            for method in "read", "mmap":
                measure(str(sector), method, name, path)


if __name__ == "__main__":
    Path("/run").mkdir()
    run("modprobe", "bench_slow")
    {"files": files, "image": image}[sys.argv[1]]()
