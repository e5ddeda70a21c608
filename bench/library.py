# SPDX-License-Identifier: GPL-2.0-only
"""The sections that time the library: beside Rust crates, and two CPUs beside one."""

import os
import resource
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from reads import boot
from rows import KIB, MIB
from section import BESIDE_CRATE, TOP, Results, Section, has_flag, output, table
from speed import with_target
from verity import prepare

JOB = "/sys/module/bench_library/parameters/job"
# By size, the least that two CPUs' speed over one's may be
PARALLEL = {4 * KIB: 1.0, 64 * KIB: 1.0, MIB: 1.0, 2 * MIB: 1.0, 8 * MIB: 1.0, 64 * MIB: 1.7}
BAO_SIZE = 256 * MIB
BAO_ROUNDS = 5


def job(key: str, size: int, rounds: int, ways: str) -> str:
    return f"echo {size} {rounds} {ways} >{JOB}; sed 's/^/{key} {size} /' {JOB}"


class Crates(Section):
    NAMES = ["servil"]
    # The size, the memory that it moves through, and Zen 5's targets over the two crates
    WORK = {
        "64 KiB, cached": (64 * KIB, 64 * KIB, ()),
        "1 MiB, cached": (MIB, MIB, (1.25, 1.0)),
        "4 MiB, cold": (4 * MIB, 512 * MIB, (1.6, 1.15)),
    }

    def report(self, results: Results) -> Iterator[str]:
        jobs = (f"{size}:{window}" for size, window, _ in self.WORK.values())
        lines = output(BESIDE_CRATE, "servil", "1000", *jobs).splitlines()
        is_zen5 = has_flag("sse4a") and has_flag("avx512_vp2intersect")
        body = []
        for (title, (size, _, targets)), line in zip(self.WORK.items(), lines, strict=True):
            ours, *peers = (size / int(ns) for ns in line.split())
            ratios = [ours / peer for peer in peers]
            aimed = targets and is_zen5
            cells = map(with_target, ratios, targets) if aimed else map("{:.2f}".format, ratios)
            body.append([title, f"{ours:.2f}", *cells])
        yield "## The library in a process, beside the Rust crates"
        yield table(["Work", "Ours, GB/s", "Over `blake3`", "Over `blake3-servil`"], body)


class Parallel(Section):
    NAMES = ["parallel"]

    @staticmethod
    def jobs() -> list[str]:
        return [job("parallel", size, 30, "serial parallel") for size in PARALLEL]

    def plan(self) -> Iterator[str]:
        if self.machine != "uml":
            yield "load timed"
            yield from self.jobs()

    def report(self, results: Results) -> Iterator[str]:
        yield "## One buffer on two CPUs, GB/s"
        if len(os.sched_getaffinity(0)) < 2:
            yield "This machine has only one."
            return
        if self.machine == "uml":
            yield "In the patched User-Mode Linux, which has more than one."
            script = "; ".join(["modprobe bench_library", *self.jobs()])
            for _, row, way, *values in boot(2, self.dir, "bash", "-ec", script):
                results.setdefault(row, {})[way] = [values]

        body = []
        for size, target in PARALLEL.items():
            one, two = (size / int(results[str(size)][way][0][0]) for way in ("serial", "parallel"))
            name = f"{size // MIB} MiB" if size >= MIB else f"{size // KIB} KiB"
            body.append([name, f"{one:.2f}", f"{two:.2f}", with_target(two / one, target)])
        yield table(["Input", "`blake3_update`", "`blake3_update_parallel`", "Ratio"], body)


def time_decoder(command: list[str | Path], encoding: Path) -> tuple[float, float]:
    """The best nanoseconds in all, and in user mode. The bao tool buffers only standard input."""
    walls, users = [], []
    for _ in range(BAO_ROUNDS):
        with open(encoding, "rb") as file:
            user, wall = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime, time.perf_counter()
            subprocess.run(command, stdin=file, stdout=subprocess.DEVNULL, check=True)
        walls.append(time.perf_counter() - wall)
        users.append(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - user)
    return min(walls) * 1e9, min(users) * 1e9


class Bao(Section):
    NAMES = ["bao"]

    def plan(self) -> Iterator[str]:
        yield "load timed"
        yield job("bao", BAO_SIZE, BAO_ROUNDS, "verify")

    def report(self, results: Results) -> Iterator[str]:
        content, encoding = self.dir / "message", self.dir / "encoding"
        prepare(content, BAO_SIZE)
        bao, tool = output(TOP / "scripts/crate", "bao_bin", "bao"), TOP / "tools/blake3ctl"
        output(tool, "bao", "encode", content, encoding)
        root = output(bao, "hash", content)
        theirs, decoder = time_decoder([bao, "decode", root], encoding)
        ours, _ = time_decoder([tool, "bao", "decode", root], encoding)
        verifier = int(results[str(BAO_SIZE)]["verify"][0][0])

        yield f"## Verifying {BAO_SIZE // MIB} MiB in the Bao format, GB/s"
        yield (
            f"The tools run on the host. The crate's decoder is bao {output(bao, '--version')}, "
            "less its time in system calls."
        )
        yield table(
            ["Ours, beside theirs", "Ours", "Theirs", "Ratio"],
            (
                [name, f"{BAO_SIZE / a:.2f}", f"{BAO_SIZE / b:.2f}", with_target(b / a, 2)]
                for name, a, b in (
                    ("`blake3_bao_update`, the crate's decoder", verifier, decoder),
                    ("`blake3ctl bao decode`, `bao decode`", ours, theirs),
                )
            ),
        )
