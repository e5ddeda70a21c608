# SPDX-License-Identifier: GPL-2.0-only
# mypy: disable-error-code="no-untyped-call"
"""Signs the folder "plain" in many ways, into NAME.sig in the working folder.

The package model-signing makes the good bundles. The bad ones are edits of those.
"""

import base64
import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID
from model_signing import hashing, signing

Resources = list[dict[str, str]]

CURVES = {"p256": ec.SECP256R1(), "p384": ec.SECP384R1(), "p521": ec.SECP521R1()}
CURVES |= {"k256": ec.SECP256K1()}
# Not a multiple of any buffer's size
SHARD = 200_001

keys: dict[str, ec.EllipticCurvePrivateKey] = {}


def make_key(name: str) -> None:
    key = keys[name] = ec.generate_private_key(CURVES.get(name, CURVES["p256"]))
    Path(f"{name}.key").write_bytes(
        key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    )
    Path(f"{name}.pub").write_bytes(
        key.public_key().public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo)
    )


def certify(name: str, issuer: str, year: int, extension: x509.ExtensionType) -> None:
    """It lasts for five years, which have passed."""
    make_key(name)
    names = [x509.Name.from_rfc4514_string(f"CN={each}") for each in (issuer, name)]
    builder = x509.CertificateBuilder(
        names[0],
        names[1],
        keys[name].public_key(),
        x509.random_serial_number(),
        datetime(year, 1, 1),
        datetime(year + 5, 1, 1),
    )
    certificate = builder.add_extension(extension, False).sign(keys[issuer], hashes.SHA256())
    Path(f"{name}.crt").write_bytes(certificate.public_bytes(pem.Encoding.PEM))


def sign(name: str, how: hashing.Config, key: str = "p256", model: str = "plain") -> None:
    config = signing.Config().use_elliptic_key_signer(private_key=f"{key}.key")
    config.set_hashing_config(how).sign(model, f"{name}.sig")


def sign_as(leaf: str, issuer: str) -> None:
    signing.Config().use_certificate_signer(
        private_key=f"{leaf}.key",
        signing_certificate=f"{leaf}.crt",
        certificate_chain=[f"{issuer}.crt"],
    ).sign("plain", f"{leaf}.sig")


def edit(name: str, base: str, change: Callable[[Any], object], signs: bool = True) -> None:
    """Change the statement. A bad publisher then signs it again, which a bad store can't."""
    bundle = json.loads(Path(f"{base}.sig").read_text())
    envelope = bundle["dsseEnvelope"]
    statement = json.loads(base64.b64decode(envelope["payload"]))
    change(statement)
    payload, kind = json.dumps(statement).encode(), envelope["payloadType"].encode()
    envelope["payload"] = base64.b64encode(payload).decode()
    if signs:
        signed = b"DSSEv1 %d %b %d %b" % (len(kind), kind, len(payload), payload)
        signature = keys["p256"].sign(signed, ec.ECDSA(hashes.SHA256()))
        envelope["signatures"][0]["sig"] = base64.b64encode(signature).decode()
    Path(f"{name}.sig").write_text(json.dumps(bundle))


def edit_shards(name: str, change: Callable[[Resources], object]) -> None:
    """Keep only the shards of "big", in order, and change those."""

    def change_big(statement: Any) -> None:
        shards = [r for r in statement["predicate"]["resources"] if r["name"].startswith("big:")]
        shards.sort(key=lambda shard: int(shard["name"].split(":")[1]))
        change(shards)
        statement["predicate"]["resources"] = shards

    edit(name, "sha256-shards", change_big)


for curve in CURVES:
    make_key(curve)
for curve in "p256", "p384", "p521":
    sign(curve, hashing.Config(), curve)
# The package never cuts a file into shards for BLAKE3.
for hash in "sha256", "blake2", "blake3":
    how: dict[str, Any] = {"hashing_algorithm": hash}
    sign(hash, hashing.Config().use_file_serialization(**how))
    if hash != "blake3":
        sign(f"{hash}-shards", hashing.Config().use_shard_serialization(**how, shard_size=SHARD))
sign("one", hashing.Config(), model="plain/big")
sign("one-shards", hashing.Config().use_shard_serialization(shard_size=SHARD), model="plain/big")

authority = x509.BasicConstraints(True, None)
code = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CODE_SIGNING])
certify("root", "root", 2010, authority)
certify("other-root", "other-root", 2010, authority)
certify("middle", "root", 2010, authority)
for leaf, issuer, year, usage in [
    ("for-code", "middle", 2011, code),
    ("for-signatures", "middle", 2011, x509.KeyUsage(True, *[False] * 8)),
    ("for-servers", "middle", 2011, x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])),
    ("late", "middle", 2016, code),
    ("self-made", "other-root", 2011, code),
]:
    certify(leaf, issuer, year, usage)
    sign_as(leaf, issuer)

edit("edited", "p256", lambda s: s["predicate"]["resources"].pop(), signs=False)
edit("other-type", "p256", lambda s: s.update(predicateType="https://slsa.dev/provenance/v1"))
edit("deep", "p256", lambda s: s.update(more=json.loads("[" * 20 + "]" * 20)))
size = Path("plain/big").stat().st_size
CHANGES: dict[str, Callable[[Resources], object]] = {
    "no-first": lambda r: r.pop(0),
    "no-middle": lambda r: r.pop(1),
    "no-last": lambda r: r.pop(),
    "extra": lambda r: r.append(r[0] | {"name": f"big:{size}:{size + 1}"}),
    "twice": lambda r: r.append(r[1]),
    "whole-too": lambda r: r.append(r[0] | {"name": "big", "algorithm": "sha256"}),
    "swapped": lambda r: r[1].update(digest=r[2]["digest"]),
    "no-range": lambda r: r[0].update(name="big:9:9"),
    "climbs": lambda r: r[0].update(name="../big:0:1"),
    "nul": lambda r: r[0].update(name="big\0x", algorithm="sha256"),
    "md5": lambda r: r[0].update(algorithm="md5"),
    "nothing": lambda r: r.clear(),
}
for name, change in CHANGES.items():
    edit_shards(name, change)
