"""A server that checks an attestation's chain under ./root.pem, in the way that its argument names.

It stores the root as its library has parsed it.
"""

import asyncio
import base64
import json
import os
import secrets
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cbor2
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509 import verification
from OpenSSL import crypto
from pyattest.configs.apple import AppleConfig
from pyattest.verifiers.apple_attestation import AppleAttestationVerifier

ROOT = x509.load_pem_x509_certificate(Path("root.pem").read_bytes())


def by_issuer(chain: list[bytes]) -> bytes:
    ROOT.verify_directly_issued_by(ROOT)
    x509.load_der_x509_certificate(chain[1]).verify_directly_issued_by(ROOT)
    return ROOT.public_bytes(serialization.Encoding.DER)


def by_key(chain: list[bytes]) -> bytes:
    key, intermediate = ROOT.public_key(), x509.load_der_x509_certificate(chain[1])
    assert isinstance(key, ec.EllipticCurvePublicKey)
    key.verify(intermediate.signature, intermediate.tbs_certificate_bytes, ec.ECDSA(hashes.SHA384()))
    return ROOT.public_bytes(serialization.Encoding.DER)


def by_policy(chain: list[bytes]) -> bytes:
    lax = verification.ExtensionPolicy.permit_all()
    builder = verification.PolicyBuilder().store(verification.Store([ROOT]))
    builder = builder.extension_policies(ca_policy=verification.ExtensionPolicy.webpki_defaults_ca(), ee_policy=lax)
    leaf, intermediate = map(x509.load_der_x509_certificate, chain)
    builder.build_client_verifier().verify(leaf, [intermediate])
    return ROOT.public_bytes(serialization.Encoding.DER)


def by_pyopenssl(chain: list[bytes], from_file: bool = False) -> bytes:
    root = crypto.load_certificate(crypto.FILETYPE_PEM, Path("root.pem").read_bytes())
    store = crypto.X509Store()
    if from_file:
        store.load_locations("root.pem")
    else:
        store.add_cert(root)
    leaf, intermediate = (crypto.load_certificate(crypto.FILETYPE_ASN1, each) for each in chain)
    crypto.X509StoreContext(store, leaf, [intermediate]).verify_certificate()
    return crypto.dump_certificate(crypto.FILETYPE_ASN1, root)


def by_pyattest(chain: list[bytes]) -> bytes:
    config = AppleConfig(key_id=b"", app_id="", production=True)
    attestation: Any = SimpleNamespace(config=config)
    asyncio.run(AppleAttestationVerifier(attestation).verify_certificate_chain(chain))
    return bytes(config.root_ca.dump())


WAYS: dict[str, Callable[[list[bytes]], bytes]] = {
    "issuer": by_issuer,
    "key": by_key,
    "policy": by_policy,
    "pyopenssl": by_pyopenssl,
    "pyopenssl-file": lambda chain: by_pyopenssl(chain, from_file=True),
    "pyattest": by_pyattest,
}


class Handler(BaseHTTPRequestHandler):
    def serve(self) -> None:
        status = 200
        try:
            if self.path == "/attest/register":
                text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["attestation"]
                chain = cbor2.loads(base64.urlsafe_b64decode(text + "=="))["attStmt"]["x5c"]
                Path("stored-root").write_bytes(base64.b64encode(WAYS[sys.argv[1]](chain)))
        except Exception as refusal:  # noqa: BLE001 - each library refuses in its own way
            print(repr(refusal), flush=True)
            status = 401
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps({"challenge": secrets.token_hex(16)}).encode())

    do_GET = do_POST = serve


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
