# SPDX-License-Identifier: GPL-2.0-only
"""The drivers to time. Those that a kernel lacks are left out of its report."""

# Our back ends, fastest first, and what to call them
ISAS = {"avx512": "AVX-512", "avx2": "AVX2", "sse41": "SSE4.1", "neon": "NEON", "generic": "C"}

OURS = [f"blake3-{isa}" for isa in ISAS]
SIMD = [driver for driver in OURS if driver != "blake3-generic"]
BLAKE3 = [f"{whose}-{isa}" for isa in ISAS for whose in ("blake3", "upstream")]

# The drivers of each algorithm must agree on every digest. Fastest first; newer
# kernels have one "lib" driver, which picks the best code itself.
ALGORITHMS = {
    "blake3": BLAKE3,
    "sha256": [f"sha256-{isa}" for isa in ("ni", "ce", "lib", "avx2", "arm64", "generic")],
    "sha512": ["sha512-lib", "sha512-avx2", "sha512-ce", "sha512-arm64", "sha512-generic"],
    "blake2b-256": ["blake2b-256-lib", "blake2b-256-generic"],
    "sha3-256": ["sha3-256-lib", "sha3-256-ce", "sha3-256-generic"],
}

ALL = [driver for drivers in ALGORITHMS.values() for driver in drivers]
PEERS = [driver for driver in ALL if driver not in BLAKE3]
