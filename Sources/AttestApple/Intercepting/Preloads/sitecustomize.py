"""Runs first in each Python process of a server that `attestcheck --intercept` has started.

It leads outside hosts to the sink, and has the test roots stand in for Apple's. A root is replaced only where a signature
or a chain is verified. So the server never holds a test root as data, which a store or a build step could write out.
No library is imported before the server imports it, so that the order of imports stays as it was.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import importlib.machinery
import importlib.util
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
SETTINGS = json.loads(base64.b64decode("SETTINGS"))

# Clients resolve a name before they connect. A name that is led to the sink resolves to this, and is never looked up.
LED_ADDRESS = "127.17.0.1"
# That of HTTPS, and the other one of APNs.
LED_PORTS = ("443", "https", "2197")
LOOPBACK = re.compile(r"|none|::1?|0\.0\.0\.0|(::ffff:)?127\.[\d.]+")
# What the hosts of NO_PROXY resolved to, and the outside addresses that were asked for as such.
exempt_addresses: set[str] = set()
led_addresses: set[str] = set()
PEM_BODY = re.compile(rb"(?<=-----BEGIN CERTIFICATE-----)[A-Za-z0-9+/=\s]+")


@functools.cache
def report(deed: str) -> None:
    # A server that has dropped its privileges cannot write there, and must run all the same.
    with contextlib.suppress(OSError), open(SETTINGS["log"], "a", encoding="utf-8") as log:
        log.write(f"Python {deed}\n")


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Replace a function by `around`, which is given the original and then its arguments."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def wrapper(*args: Any, **options: Any) -> Any:
        return around(original, *args, **options)

    setattr(owner, name, wrapper)


def plain_name(host: object) -> str:
    return (host.decode("latin-1") if isinstance(host, bytes) else str(host)).lower().rstrip(".")


def is_outside(name: object) -> bool:
    """Whether a host is neither loopback nor in NO_PROXY. Apple's are outside whatever that says."""
    host = plain_name(name)
    if host in SETTINGS["appleHosts"]:
        return True
    is_exempt = any(not domain or f".{host}".endswith(f".{domain}") for domain in SETTINGS["exemptDomains"])
    return not (is_exempt or host in exempt_addresses or LOOPBACK.fullmatch(host))


def is_led(host: object, port: object) -> bool:
    """Whether a connection goes to the sink. An outside address that does is remembered, for its handshake."""
    led = host == LED_ADDRESS or (plain_name(port) in LED_PORTS and is_outside(host))
    if led and re.fullmatch(r"[\d.]+|.*:.*", plain_name(host)):
        led_addresses.add(plain_name(host))
    return led


def remembered(host: object, found: Any) -> Any:
    if not is_outside(host):
        exempt_addresses.update(entry[4][0] for entry in found)
    return found


def intercept_sockets(socket: ModuleType) -> None:
    def resolve(original: Callable[..., Any], host: object, port: object, *args: Any, **options: Any) -> Any:
        if is_led(host, port):
            return original(LED_ADDRESS, port, *args, **options)
        return remembered(host, original(host, port, *args, **options))

    def connect(original: Callable[..., Any], self: Any, address: Any) -> Any:
        if isinstance(address, tuple) and is_led(*address[:2]):
            is_mapped = self.family == socket.AF_INET6 and ":" not in SETTINGS["host"]
            address = ("::ffff:" * is_mapped + SETTINGS["host"], SETTINGS["port"])
        return original(self, address)

    wrap(socket, "getaddrinfo", resolve)
    wrap(socket.socket, "connect", connect)
    wrap(socket.socket, "connect_ex", connect)


def intercept_uvloop(uvloop: ModuleType) -> None:
    """uvloop, which uvicorn prefers, resolves and connects without the socket module."""

    async def resolve(original: Callable[..., Any], self: object, host: object, port: object, **options: Any) -> Any:
        if is_led(host, port):
            return await original(self, LED_ADDRESS, port, **options)
        return remembered(host, await original(self, host, port, **options))

    def connect(
        original: Callable[..., Any],
        self: object,
        protocol_factory: object,
        host: Any = None,
        port: Any = None,
        **options: Any,
    ) -> Any:
        if not is_led(host, port):
            return original(self, protocol_factory, host, port, **options)
        if options.get("ssl") and options.get("server_hostname") is None:
            options["server_hostname"] = host
        return original(self, protocol_factory, SETTINGS["host"], SETTINGS["port"], **options)

    def connect_socket(original: Callable[..., Any], self: object, sock: object, address: Any) -> Any:
        is_to_sink = isinstance(address, tuple) and is_led(*address[:2])
        return original(self, sock, (SETTINGS["host"], SETTINGS["port"]) if is_to_sink else address)

    wrap(uvloop.Loop, "getaddrinfo", resolve)
    wrap(uvloop.Loop, "create_connection", connect)
    wrap(uvloop.Loop, "sock_connect", connect_socket)


def trust_sink(ssl: ModuleType) -> None:
    """A context with roots of its own, such as certifi's, gains the sink's CA when it is used for an outside host."""

    def begin(original: Callable[..., Any], self: Any, *args: Any, **options: Any) -> Any:
        call = inspect.signature(original).bind(self, *args, **options)
        host = call.arguments.get("server_hostname")
        if is_outside(host):
            self.load_verify_locations(cadata=SETTINGS["caPEM"])
        if plain_name(host) in led_addresses:
            call.arguments["server_hostname"] = SETTINGS["nameOfAnyAddress"]
        return original(*call.args, **call.kwargs)

    wrap(ssl.SSLContext, "wrap_socket", begin)
    wrap(ssl.SSLContext, "wrap_bio", begin)


def twin_for(holder: bytes, signed: bytes = b"") -> bytes | None:
    """The test root that verifies in the place of the key in `holder`. A root's own certificate keeps Apple's key."""
    for root in SETTINGS["roots"]:
        point = base64.b64decode(root["point"])
        if point in holder and point not in signed:
            report(root["name"])
            return base64.b64decode(root["twin"])
    return None


def cryptography_twin(key: Any, signed: bytes = b"") -> Any:
    """The same for a public key of cryptography, as one of its certificates."""
    forms = importlib.import_module("cryptography.hazmat.primitives.serialization")
    twin = twin_for(key.public_bytes(forms.Encoding.DER, forms.PublicFormat.SubjectPublicKeyInfo), signed)
    return twin and importlib.import_module("cryptography.x509").load_der_x509_certificate(twin)


def verify_under_key(
    original: Callable[..., Any], self: Any, signature: Any, data: Any, *args: Any, **options: Any
) -> Any:
    twin = cryptography_twin(self, bytes(data))
    return original(twin.public_key() if twin else self, signature, data, *args, **options)


def replace_in_cryptography(bindings: Any) -> None:
    def verify_issuer(original: Callable[..., Any], self: Any, issuer: Any) -> Any:
        return original(self, cryptography_twin(issuer.public_key(), self.tbs_certificate_bytes) or issuer)

    def found(path: str) -> Any:
        return functools.reduce(lambda owner, name: getattr(owner, name, None), path.split("."), bindings)

    wrap(found("openssl.ec.ECPublicKey"), "verify", verify_under_key)
    wrap(found("x509.Certificate"), "verify_directly_issued_by", verify_issuer)


def replace_in_old_cryptography(backend: ModuleType) -> None:
    wrap(getattr(backend, "_EllipticCurvePublicKey", None), "verify", verify_under_key)


def replace_in_path_validation(verification: Any) -> None:
    """A store of trusted roots is opaque, and serves only to verify."""

    def make_store(original: Callable[..., Any], certs: Any) -> Any:
        return original([cryptography_twin(each.public_key()) or each for each in certs])

    wrap(verification, "Store", make_store)


def replace_in_pyopenssl(crypto: ModuleType) -> None:
    """The same holds for its stores."""

    def add(original: Callable[..., Any], self: Any, cert: Any) -> Any:
        twin = twin_for(crypto.dump_certificate(crypto.FILETYPE_ASN1, cert))
        return original(self, crypto.load_certificate(crypto.FILETYPE_ASN1, twin) if twin else cert)

    def load_file(original: Callable[..., Any], self: Any, cafile: Any, capath: Any = None) -> Any:
        certificates = []
        with contextlib.suppress(OSError, TypeError, ValueError), open(cafile, "rb") as file:
            certificates = [base64.b64decode(body) for body in PEM_BODY.findall(file.read())]
        if not any(map(twin_for, certificates)):
            return original(self, cafile, capath)
        for der in certificates:
            self.add_cert(crypto.load_certificate(crypto.FILETYPE_ASN1, der))
        return original(self, None, capath) if capath else None

    wrap(crypto.X509Store, "add_cert", add)
    wrap(crypto.X509Store, "load_locations", load_file)


def replace_in_oscrypto(asymmetric: ModuleType) -> None:
    def verify(
        original: Callable[..., Any], key: Any, signature: bytes, data: bytes, *args: Any, **options: Any
    ) -> Any:
        twin = twin_for(key.asn1.dump(), data)
        return original(asymmetric.load_certificate(twin) if twin else key, signature, data, *args, **options)

    wrap(asymmetric, "ecdsa_verify", verify)


PATCHES: dict[str, Callable[[ModuleType], None]] = {
    "socket": intercept_sockets,
    "uvloop": intercept_uvloop,
    "ssl": trust_sink,
    "cryptography.hazmat.bindings._rust": replace_in_cryptography,
    "cryptography.hazmat.backends.openssl.ec": replace_in_old_cryptography,
    "cryptography.x509.verification": replace_in_path_validation,
    "OpenSSL.crypto": replace_in_pyopenssl,
    "oscrypto.asymmetric": replace_in_oscrypto,
}


class PatchingFinder:
    """Has the usual finders find each module of PATCHES, and patches it once it has run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in PATCHES:
            return None
        others = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec = next(filter(None, specs), None)

        def run(original: Callable[[ModuleType], None], module: ModuleType) -> None:
            original(module)
            if module.__name__ == name:
                PATCHES[name](module)

        if spec:
            wrap(spec.loader, "exec_module", run)
        return spec


def run_users_sitecustomize() -> None:
    others = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


def main() -> None:
    for name, patch in PATCHES.items():
        if name in sys.modules:
            patch(sys.modules[name])
    sys.meta_path.insert(0, PatchingFinder())
    report("loaded")
    run_users_sitecustomize()


main()
