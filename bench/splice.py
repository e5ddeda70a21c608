# SPDX-License-Identifier: GPL-2.0-only
"""Usage: splice.py FILE ROUNDS DRIVER...

Hash a file through AF_ALG without copying it. Each round prints a line for each
driver: its name, the nanoseconds taken and the digest.
"""

import fcntl
import os
import socket
import sys
import time

# A large pipe, as a system call is slow in User-Mode Linux
PIPE_SIZE = 1 << 20

file = os.open(sys.argv[1], os.O_RDONLY)
outlet, inlet = os.pipe()
fcntl.fcntl(outlet, fcntl.F_SETPIPE_SZ, PIPE_SIZE)


def pour(sink: int) -> None:
    os.lseek(file, 0, os.SEEK_SET)
    while left := os.splice(file, inlet, PIPE_SIZE):
        while left:
            left -= os.splice(outlet, sink, left, flags=os.SPLICE_F_MORE)


# Into the page cache; hostfs keeps a file there only while it is open.
pour(os.open(os.devnull, os.O_WRONLY))
for driver in sys.argv[3:] * int(sys.argv[2]):
    with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as tfm:
        tfm.bind(("hash", driver))
        with tfm.accept()[0] as op:
            start = time.perf_counter_ns()
            pour(op.fileno())
            digest = op.recv(64)
            print(driver, time.perf_counter_ns() - start, digest.hex())
