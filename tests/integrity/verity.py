# SPDX-License-Identifier: GPL-2.0-only
"""dm-verity's batches, in a guest. One process does it all, as each is slow under KASAN.

A table that names a driver, such as blake3-generic, is not batched, and so shows what
happens to a block alone. With an argument, this only reads a damaged volume a few times.
"""

import mmap
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

DISK = "/dev/nullb0"
DATA = Path("data").read_bytes()
VOLUMES = {name: rest for name, *rest in map(str.split, Path("volumes").read_text().splitlines())}
FEC = f"use_fec_from_device {os.environ['PARITY']} fec_roots 2 fec_blocks 304 fec_start 0"
LOG = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
BUFFER = memoryview(mmap.mmap(-1, len(DATA)))
# When each block was named. The kernel names at most ten in five seconds of jiffies, which
# fall behind the clock on a busy host. os.times() counts them too.
NAMED = [0.0] * 9


def dmsetup(*words):
    return subprocess.check_output(["dmsetup", "--noudevsync", *words], text=True)


@contextmanager
def opened(options="", count=1, name="usual", alone=0):
    """Descriptors of fresh devices, of which the first `alone` are not batched."""
    tree, kind, block, hash_block, blocks, root, salt = VOLUMES[name]
    tables = (
        f"v{i},,,ro,0 {int(blocks) * int(block) // 512} verity {kind} {DISK} {tree} {block}"
        f" {hash_block} {blocks} 0 {'blake3-generic' if i < alone else 'blake3'} {root} {salt}"
        f" {len(options.split())} {options}"
        for i in range(count)
    )
    dmsetup("create", "--concise", ";".join(tables))
    devices = [os.open(f"/dev/mapper/v{i}", os.O_DIRECT) for i in range(count)]
    try:
        yield devices
    finally:
        for device in devices:
            os.close(device)
        dmsetup("remove_all")


def flip(blocks, path=DISK):
    with open(path, "r+b", buffering=0) as file:
        for at in (block * 4097 for block in blocks):
            os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, at)[0] ^ 1]), at)
        os.fsync(file.fileno())


@contextmanager
def damaged(blocks, path=DISK):
    flip(blocks, path)
    try:
        yield
    finally:
        flip(blocks, path)


def read(device, first=0, count=64):
    """How one direct read of blocks of 4 KiB ends, and the blocks that the log then names."""
    start, size = first * 4096, count * 4096
    while os.times().elapsed < NAMED[-9] + 5.5:
        time.sleep(0.2)
    os.lseek(LOG, 0, os.SEEK_END)
    BUFFER[:size] = b"\xa5" * size
    try:
        os.preadv(device, [BUFFER[:size]], start)
        words = ["right" if BUFFER[:size] == DATA[start : start + size] else "wrong"]
    except OSError as error:
        words = [os.strerror(error.errno).replace("Input/output error", "EIO")]
    with suppress(BlockingIOError):
        while True:
            words += re.findall(r"(\w+ block \d+) is corrupted", os.read(LOG, 8192).decode())
    NAMED.extend(os.times().elapsed for _ in words[1:])
    return ", ".join(words)


def report(name, wanted, results):
    """A line for the shell, which makes the TAP."""
    print(name, wanted, " / ".join(sorted(set(results))), sep="|", flush=True)


def three_ways(blocks, options):
    """Alone, batched, and batched with the hashes already cached."""
    with damaged(blocks), opened(options, 3, alone=1) as devices:
        assert read(devices[2], 100, 1) == "right"
        return [read(device) for device in devices]


def each_case(base, where):
    with opened(base) as [device]:
        counts = [*range(1, 19), 33, 140]
        ranges = [(first, n) for n in counts for first in (0, 128 - n // 2, 300 - n)]
        results = [read(device, *each) for each in ranges]
        report(f"each length, across hash blocks and at the end{where}", "right", results)
        # One page takes every block, so most are wrong in memory and right on the disk.
        size = os.preadv(device, [BUFFER[:4096]] * 20, 0)
        report(
            f"a block is read again{where}", "81920 V", [f"{size} {dmsetup('status').split()[4]}"]
        )

    named = [(f"block {n} is named", [n], "", f"EIO, data block {n}") for n in (0, 7, 8, 12, 63)]
    for name, blocks, options, wanted in [
        *named,
        ("only the first of several is", [3, 5, 30], "", "EIO, data block 3"),
        ("or each, if ignored", [3, 4], "ignore_corruption", "wrong, data block 3, data block 4"),
        ("parity corrects a block", [11], FEC, "right"),
        ("and neighbours", [11, 12], FEC, "right"),
        ("zero blocks are not read", [40, 42, 45], "ignore_zero_blocks", "right"),
        ("but those among them are", [42, 44], "ignore_zero_blocks", "EIO, data block 44"),
    ]:
        report(name + where, wanted, three_ways(blocks, f"{base} {options}"))

    with opened(f"{base} check_at_most_once") as [device]:
        assert read(device, 0, 5) == read(device, 6, 58) == "right"
        with damaged([3, 5, 20]):
            report(
                f"a block that has not passed is checked{where}",
                "EIO, data block 5",
                [read(device)],
            )
        with damaged([3, 20]):
            report(f"one that has is not{where}", "wrong", [read(device)])


def main():
    for name, (_, _, block, _, blocks, *_) in VOLUMES.items():
        with opened(name=name) as [device]:
            count = int(block) * int(blocks) // 4096
            report(f"{name} reads", "right", [read(device, 0, count) for _ in range(2)])
    each_case("", "")
    each_case("try_verify_in_tasklet", ", in a softirq")
    with damaged([1], VOLUMES["usual"][0]):
        with opened("", 2, alone=1) as devices:
            report("a damaged hash block is named", "EIO, metadata block 1", map(read, devices))
        # The kernel names it even so, as it looks up the hashes of the blocks that mend it.
        with opened(FEC, 2, alone=1) as devices:
            report("or corrected", "right", [read(device).split(",")[0] for device in devices])


def starved():
    """A table may be refused, but a read must be right."""
    with damaged([11]):
        for _ in range(6):
            with suppress(subprocess.CalledProcessError), opened(FEC) as [device]:
                assert [read(device) for _ in range(4)] == ["right"] * 4


starved() if sys.argv[1:] else main()
