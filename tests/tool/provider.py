# SPDX-License-Identifier: GPL-2.0-only
"""The provider beside the blake3 package. OPENSSL_CONF must load it."""

import ctypes
import hashlib
import random
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_size_t, c_void_p

from blake3 import blake3

SIZES = [0, 1, 32, 1024, 4096, 16383, 16384, 16385, 32768, 100000]
crypto = ctypes.CDLL("libcrypto.so.3")
for function in crypto.EVP_MAC_fetch, crypto.EVP_MAC_CTX_new, crypto.EVP_MAC_CTX_dup:
    function.restype = c_void_p
MAC = c_void_p(crypto.EVP_MAC_fetch(None, b"BLAKE3", None))


def tag(context):
    out = ctypes.create_string_buffer(32)
    return crypto.EVP_MAC_final(context, out, None, c_size_t(32)) and out.raw


def run(seed):
    chance = random.Random(seed)
    key = chance.randbytes(32)
    mac = c_void_p(crypto.EVP_MAC_CTX_new(MAC))
    # The second message has the first one's key.
    for given in key, None:
        assert crypto.EVP_MAC_init(mac, given, c_size_t(32), None)
        digest, message = hashlib.new("blake3"), b""
        for size in chance.choices(SIZES, k=5):
            piece = chance.randbytes(size)
            message += piece
            digest = digest.copy()
            digest.update(piece)
            assert digest.digest() == blake3(message).digest()
            assert crypto.EVP_MAC_update(mac, piece, c_size_t(size))
            assert tag(c_void_p(crypto.EVP_MAC_CTX_dup(mac))) == blake3(message, key=key).digest()
        assert tag(mac) == blake3(message, key=key).digest()
        assert not tag(mac)
    assert not crypto.EVP_MAC_init(mac, key, c_size_t(31), None)
    assert not crypto.EVP_MAC_init(mac, None, c_size_t(0), None)


with ThreadPoolExecutor(8) as threads:
    list(threads.map(run, range(300)))
