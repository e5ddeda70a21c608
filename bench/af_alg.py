# SPDX-License-Identifier: GPL-2.0-only
"""The section that hashes a cached file through AF_ALG, beside b3sum."""

import shutil
import sys
from collections.abc import Iterator

from drivers import OURS, SIMD
from rows import GIB
from section import TOP, Results, Section, fastest, nanoseconds, output, table, write_noise

ROUNDS = 3


class AfAlg(Section):
    NAMES = ["file"]

    def plan(self) -> Iterator[str]:
        shutil.copy(TOP / "bench/splice.py", self.dir)
        write_noise(self.dir / "file", GIB)
        yield "load timed sha256"
        yield f"present {' '.join(SIMD)} sha256-ni sha256-ce"
        yield f'python3 -IS splice.py file {ROUNDS} "${{drivers[@]}}" | sed "s/^/afalg file /"'

    def report(self, results: Results) -> Iterator[str]:
        # On the host, since User-Mode Linux would slow its page faults many times over.
        b3sum = output(TOP / "scripts/crate", "b3sum", "b3sum")
        command = b3sum, "--num-threads", "1", "--no-names", self.dir / "file"
        peer = min(nanoseconds(*command) for _ in range(ROUNDS))
        blake3, sha256 = output(*command), output("sha256sum", self.dir / "file")[:64]

        best = {f"`b3sum --num-threads 1`, {output(b3sum, '--version').split()[1]}": peer}
        for driver, runs in results.get("file", {}).items():
            wanted = blake3 if driver in OURS else sha256
            if any(digest != wanted for _, digest in runs):
                sys.exit(f"bench: {driver} gave a wrong digest through AF_ALG")
            best[f"AF_ALG and `splice`, {driver}"] = fastest(runs)

        yield "## A 1 GiB file in the page cache"
        yield "`b3sum` runs on the host, and maps the file."
        yield table(
            ["Program", "GB/s", "Over b3sum"],
            ([name, f"{GIB / ns:.2f}", f"{peer / ns:.2f}"] for name, ns in best.items()),
        )
