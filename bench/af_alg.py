# SPDX-License-Identifier: GPL-2.0-only
"""The section that hashes a cached file through AF_ALG, beside b3sum."""

import hashlib
import os
import random
import sys
import time
from collections.abc import Iterator

from drivers import OURS, SIMD
from rows import GIB, MIB
from section import TOP, Results, Section, output, table

ROUNDS = 3


class AfAlg(Section):
    @staticmethod
    def names() -> list[str]:
        return ["file"]

    def plan(self) -> Iterator[str]:
        output("cc", "-O2", "-Wall", "-o", self.dir / "splice", TOP / "bench/splice.c")
        piece = random.randbytes(MIB)
        self.sha256 = hashlib.sha256()
        with open(self.dir / "file", "wb") as file:
            for _ in range(GIB // MIB):
                file.write(piece)
                self.sha256.update(piece)
            # Or it would be written back while the clock runs.
            os.fsync(file.fileno())

        yield "load timed sha256"
        yield f"present {' '.join(SIMD)} sha256-ni sha256-ce"
        yield f'./splice file {ROUNDS} "${{drivers[@]}}" | sed "s/^/afalg file /"'

    def report(self, results: Results) -> Iterator[str]:
        # On the host, since User-Mode Linux would slow its page faults many times over.
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter_ns()
            blake3 = output(b3sum, "--num-threads", "1", "--no-names", self.dir / "file")
            times.append(time.perf_counter_ns() - start)

        best = {f"`b3sum --num-threads 1`, {output(b3sum, '--version').split()[1]}": min(times)}
        for driver, runs in results.get("file", {}).items():
            wanted = blake3 if driver in OURS else self.sha256.hexdigest()
            if any(digest != wanted for _, digest in runs):
                sys.exit(f"bench: {driver} gave a wrong digest through AF_ALG")
            best[f"AF_ALG and `splice`, {driver}"] = min(int(ns) for ns, _ in runs)

        yield "## A 1 GiB file in the page cache"
        yield "`b3sum` runs on the host, and maps the file."
        yield table(
            ["Program", "GB/s", "Over b3sum"],
            ([name, f"{GIB / ns:.2f}", f"{min(times) / ns:.2f}"] for name, ns in best.items()),
        )
