"""A small App Attest verifier for the test servers. It shares nothing with the Swift code."""

import io
import os
from base64 import b64decode
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

import cbor2
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

QUIRK = os.environ.get("QUIRK", "")
APP_ID = f"{os.environ['APP_TEAM_ID']}.{os.environ['APP_BUNDLE_ID']}"
ROOT = x509.load_pem_x509_certificate(os.environ["APP_ATTEST_ROOT_CERT_PEM"].replace("\\n", "\n").encode())
AAGUID = b"appattestdevelop" if QUIRK == "environment" else b"appattest" + bytes(7)
# Apple publishes the access policy of a Mac whose protections are on.
MAC_POLICY = b64decode("MEAMAjExMDowCQwCb2uhAwEB/zAJDAJvYaEDAQH/MAsMBG9kZWyhAwEB/zAVDARvc2duoAYMBHJzZWMwBaYDAgEB")


def digest(data: bytes) -> bytes:
    return sha256(data).digest()


def need(condition: object) -> None:
    if not condition:
        raise ValueError("refused")


def decode(data: bytes) -> Any:
    """Accept only what encodes back to the same bytes, which rules out repeated keys and trailing bytes."""
    value = cbor2.load(io.BytesIO(data))
    need(cbor2.dumps(value) == data)
    return value


def apple_extension(leaf: x509.Certificate, suffix: str) -> bytes:
    oid = x509.ObjectIdentifier(f"1.2.840.113635.100.{suffix}")
    return leaf.extensions.get_extension_for_oid(oid).value.public_bytes()


def verify_attestation(data: bytes, key_id: bytes, client_data_hash: bytes) -> ec.EllipticCurvePublicKey:
    item = decode(data)
    leaf, issuer = map(x509.load_der_x509_certificate, item["attStmt"]["x5c"][:2])
    leaf.verify_directly_issued_by(issuer)
    issuer.verify_directly_issued_by(ROOT)
    need(all(c.not_valid_before_utc <= datetime.now(UTC) <= c.not_valid_after_utc for c in (leaf, issuer)))
    need(item["fmt"] == "apple-appattest" and issuer.extensions.get_extension_for_class(x509.BasicConstraints).value.ca)
    auth, key = item["authData"], leaf.public_key()
    need(b"macosx" not in apple_extension(leaf, "8.7") or apple_extension(leaf, "8.6")[6:] == MAC_POLICY)
    need(apple_extension(leaf, "8.2") == bytes.fromhex("3024a1220420") + digest(auth + client_data_hash))
    assert isinstance(key, ec.EllipticCurvePublicKey)
    point = key.public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
    need(key_id == digest(point) and auth[:32] == digest(APP_ID.encode()))
    need(auth[33:87] == bytes(4) + AAGUID + b"\0\x20" + key_id)
    need(auth[87:164] == cbor2.dumps({1: 2, 3: -7, -1: 1, -2: point[1:33], -3: point[33:]}))
    if QUIRK == "key-from-the-end" and auth[-32:] != key.public_numbers().y.to_bytes(32):
        return ec.generate_private_key(ec.SECP256R1()).public_key()
    return key


def verify_assertion(data: bytes, key: ec.EllipticCurvePublicKey, client_data_hash: bytes) -> int:
    item = decode(data)
    auth = item["authenticatorData"]
    algorithm = ec.ECDSA(utils.Prehashed(hashes.SHA256()) if QUIRK == "webauthn" else hashes.SHA256())
    key.verify(item["signature"], digest(auth + client_data_hash), algorithm)
    need(len(auth) >= 37 and auth[:32] == digest(APP_ID.encode()) and (QUIRK != "flags" or auth[32] & 1))
    return int.from_bytes(auth[33:37])
