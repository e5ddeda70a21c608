# SPDX-License-Identifier: GPL-2.0-only
"""The work to time through the crypto API, and the targets for it."""

from dataclasses import dataclass

from drivers import ALL, BLAKE3

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


@dataclass(frozen=True)
class Row:
    """The method and the sizes are a struct work: see kernel/work.h."""

    name: str
    title: str
    method: str
    length: int
    # The least that our speed over upstream's may be, by back end, and the "aim"
    targets: dict[str, float]
    prefix: int = 0
    step: int = 4 * KIB
    window: int = MIB
    drivers: tuple[str, ...] = tuple(ALL)

    @property
    def work(self) -> str:
        step = min(self.step, self.length)
        return f"{self.method} {self.prefix} {self.length} {step} {self.window}"

    @property
    def repeat(self) -> int:
        """A run covers 1 MiB: long for the clock, short between interruptions."""
        return max(1, MIB // self.length)


def reach(avx512: float, avx2: float, sse41: float, aim: float) -> dict[str, float]:
    return {"avx512": avx512, "avx2": avx2, "sse41": sse41, "generic": 1.0, "aim": aim}


def salted(salt: int, method: str, calls: str) -> Row:
    title = f"{salt}-byte salt, 4 KiB: {calls}"
    return Row(f"salt{salt}-{method}", title, method, 4 * KIB, reach(2.0, 2.0, 1.6, 2.7), salt)


def flat(name: str, size: str, length: int) -> Row:
    title = f"{size}, the same 64 KiB again and again"
    piece = 64 * KIB
    return Row(name, title, "update", length, {}, 0, piece, piece, tuple(BLAKE3))


LEVEL = reach(1.0, 1.0, 1.0, 1.1)
COLD = {"avx512": 1.35, "avx2": 1.25}
BULK_64K = reach(1.05, 1.03, 1.0, 1.2)
BULK_1M = reach(1.08, 1.05, 1.0, 1.2)

# Their costs per byte should be the same.
FLAT = [flat("flat-1m", "1 MiB", MIB), flat("flat-32m", "32 MiB", 32 * MIB)]
FLAT += [flat("flat-1g", "1 GiB", GIB)]

XOF = Row(
    "xof",
    "64 KiB of extended output",
    "xof",
    64 * KIB,
    {"avx512": 1.0, "avx2": 3.0, "generic": 1.0},
    drivers=tuple(BLAKE3),
)

ROWS = [
    # dm-verity makes the first calls on Linux 6.12, and the second on 6.1.
    salted(32, "finup", "import, finup"),
    salted(64, "finup", "import, finup"),
    salted(32, "update", "update, update, final"),
    salted(64, "update", "update, update, final"),
    Row("pages", "1 MiB in 4 KiB updates", "update", MIB, reach(1.9, 1.45, 1.0, 2.0)),
    Row("shifted", "The same after 16 bytes", "update", MIB, reach(3.5, 2.8, 1.7, 5.0), 16),
    Row("crowded", "1 MiB in 4 KiB updates, 100,000 abandoned", "crowded", MIB, {}),
    Row("cold", "1 MiB in 4 KiB updates, cold memory", "update", MIB, {}, window=0),
    Row("cold-4m", "4 MiB, one update, cold memory", "update", 4 * MIB, COLD, 0, 4 * MIB, 0),
    Row("bulk-64k", "64 KiB, one update", "update", 64 * KIB, BULK_64K, step=MIB),
    Row("bulk-1m", "1 MiB, one update", "update", MIB, BULK_1M, step=MIB),
    Row("small-64", "64 B", "digest", 64, LEVEL),
    Row("small-1k", "1 KiB", "digest", KIB, LEVEL),
    Row("small-4k", "4 KiB", "digest", 4 * KIB, LEVEL),
    Row("many", "32 salted 4 KiB blocks, one call", "many", 128 * KIB, reach(4, 3, 1.7, 5), 32),
    XOF,
    *FLAT,
]
