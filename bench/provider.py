# SPDX-License-Identifier: GPL-2.0-only
"""The section that times the OpenSSL provider beside OpenSSL's SHA-256."""

from collections.abc import Iterator

from section import TOP, Results, Section, output, table

SIZES = 64, 1024, 4096, 16384, 1 << 20
ROUNDS = 2


def with_provider() -> list[str]:
    """The start of a command that can load the provider and the bridge."""
    output("make", "-s", "-C", TOP / "openssl")
    return ["env", f"OPENSSL_MODULES={TOP / 'openssl/build'}"]


class OpensslSpeed(Section):
    NAMES = ["openssl-speed"]

    def report(self, results: Results) -> Iterator[str]:
        command = [*with_provider(), "openssl", "speed", "-mr", "-elapsed", "-seconds", "1"]
        command += ["-provider", "default", "-provider", "blake3"]

        def speed(algorithm: str, size: int) -> float:
            quietly = "sh", "-c", '"$@" 2>/dev/null', "-"
            text = output(*quietly, *command, "-bytes", str(size), "-evp", algorithm)
            return float(text.rpartition(":")[2]) / 1e9

        body = []
        for size in SIZES:
            rounds = [(speed("blake3", size), speed("sha256", size)) for _ in range(ROUNDS)]
            ours, theirs = map(max, zip(*rounds, strict=True))
            body.append([f"{size:,}", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"])
        yield "## `openssl speed`"
        yield f"On the host, with {output('openssl', 'version')}."
        yield table(["Bytes", "BLAKE3, GB/s", "SHA-256, GB/s", "Over SHA-256"], body)
