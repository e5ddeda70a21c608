# SPDX-License-Identifier: GPL-2.0-only
"""Usage: replay.py BANK <binary_runtime_measurements

Print what PCR 10 should hold, from each entry's data and not from its stored hash.
"""

import hashlib
import sys

bank, log = sys.argv[1], sys.stdin.buffer


def field() -> bytes:
    return log.read(int.from_bytes(log.read(4), "little"))


pcr = bytes(hashlib.new(bank).digest_size)
# The PCR's number and a SHA-1 hash, then the template's name and its data
while log.read(4 + 20):
    field()
    pcr = hashlib.new(bank, pcr + hashlib.new(bank, field()).digest()).digest()
print(pcr.hex().upper())
