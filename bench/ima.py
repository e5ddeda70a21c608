# SPDX-License-Identifier: GPL-2.0-only
"""The section that times IMA's measurement of a file, beside SHA-NI."""

from collections.abc import Iterator

from reads import LEFT_OUT, boot
from rows import MIB
from section import TOP, Results, Section, has_flag, table
from speed import ratio

FILE_SIZE = 128 * MIB
# The least that our speed over SHA-NI's may be, in pieces: with AVX-512, and without
TARGETS = 2.0, 1.7


class ImaMeasure(Section):
    NAMES = ["ima-measure"]

    # It needs a patched kernel, so it boots its own, afterwards.
    def report(self, results: Results) -> Iterator[str]:
        yield "## Measuring a file with IMA"
        if self.machine != "uml" or not has_flag("sha_ni"):
            yield LEFT_OUT
            return
        speed: dict[tuple[str, str], float] = {}
        for name, reads, us in boot(1, TOP / "bench", "./ima-measure", str(FILE_SIZE)):
            speed[name, reads] = max(FILE_SIZE / int(us) / 1000, speed.get((name, reads), 0))

        body = []
        for reads, title in ("pieces", "64 KiB"), ("pages", "One page"):
            ours, theirs = speed["blake3", reads], speed["sha256", reads]
            over = ratio(ours / theirs, TARGETS if reads == "pieces" else ())
            body.append([title, f"{ours:.2f}", f"{theirs:.2f}", over])
        gains = (speed[name, "pieces"] / speed[name, "pages"] for name in ("blake3", "sha256"))
        body.append(["The gain from larger reads", *(f"{gain:.2f}" for gain in gains), ""])
        yield f"{FILE_SIZE // MIB} MiB in tmpfs, in patched Linux 7.3."
        yield table(["Reads", "BLAKE3, GB/s", "SHA-NI, GB/s", "Over SHA-NI"], body)
