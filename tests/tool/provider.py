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
for name in "MAC_fetch", "MAC_CTX_new", "MAC_CTX_dup", "MD_fetch", "MD_CTX_new":
    getattr(crypto, f"EVP_{name}").restype = c_void_p
MAC = c_void_p(crypto.EVP_MAC_fetch(None, b"BLAKE3", None))
DIGEST = c_void_p(crypto.EVP_MD_fetch(None, b"BLAKE3", None))
# A list of OSSL_PARAM: a name, the type "unsigned", a pointer, and its size
NAME, SIZE = ctypes.create_string_buffer(b"size"), c_size_t(64)
WRONG_SIZE = (c_size_t * 10)(ctypes.addressof(NAME), 2, ctypes.addressof(SIZE), ctypes.sizeof(SIZE))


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

    # Extended output is whole, or refused.
    out = ctypes.create_string_buffer(chance.randrange(33, 3000))
    plain = c_void_p(crypto.EVP_MD_CTX_new())
    assert crypto.EVP_DigestInit_ex(plain, DIGEST, None)
    assert crypto.EVP_DigestUpdate(plain, message, c_size_t(len(message)))
    assert crypto.EVP_DigestFinalXOF(plain, out, c_size_t(len(out)))
    assert out.raw == blake3(message).digest(len(out))
    assert crypto.EVP_MAC_init(mac, key, c_size_t(32), None)
    assert not crypto.EVP_MAC_finalXOF(mac, out, c_size_t(len(out)))

    # A call that is refused takes the old key with it.
    for length, params in (31, None), (32, WRONG_SIZE):
        assert crypto.EVP_MAC_init(mac, key, c_size_t(32), None)
        assert not crypto.EVP_MAC_init(mac, key, c_size_t(length), params)
        assert not crypto.EVP_MAC_init(mac, None, c_size_t(0), None)


with ThreadPoolExecutor(8) as threads:
    list(threads.map(run, range(300)))
