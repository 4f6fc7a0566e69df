"""Reads a connection's own certificate authorities, and says what to do when a certificate is refused."""

import re
import ssl
from contextlib import suppress
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")
_NOT_TLS = (
    "",
    "WRONG_VERSION_NUMBER",
    "RECORD_LAYER_FAILURE",
    "PACKET_LENGTH_TOO_LONG",
    "UNEXPECTED_EOF_WHILE_READING",
)
# OpenSSL's X509_V_ERR codes
_OUT_OF_DATE = (9, 10)
_WRONG_NAME = (62, 64)


def absolute_path(typed: str) -> str:
    """A connection is used from any folder."""
    with suppress(RuntimeError):  # a ~name that is nobody's home is an ordinary name
        return str(Path(typed).expanduser().absolute())
    return str(Path(typed).absolute())


def read_authorities(path: str) -> str | bytes:
    """The certificates in a PEM or DER file, as `cadata` takes them. Blocks."""
    try:
        data = read_bytes(Path(path))
    except InputError as error:
        raise InputError(tr("The CA file cannot be read. {cause}", cause=error.message)) from None
    authorities = b"\n".join(_PEM.findall(data)).decode() or data
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=authorities)
    except (ssl.SSLError, ValueError):
        raise InputError(tr("The CA file {path} holds no certificate in PEM or DER form.", path=path)) from None
    return authorities


def explain(error: BaseException, ca_file: str) -> tuple[str, str]:
    """The cause of a failed handshake, and a sentence with the likely fix, if there is one."""
    if not isinstance(error, ssl.SSLCertVerificationError):
        reason = getattr(error, "reason", None) or ""
        cause = reason.lower().replace("_", " ") or tr("it did not finish the handshake")
        return cause, tr("If it speaks plain HTTP, write http:// in its address.") if reason in _NOT_TLS else ""
    code, cause = getattr(error, "verify_code", None), getattr(error, "verify_message", None) or str(error)
    if code in _WRONG_NAME:
        fix = tr("Use the host name that the certificate was issued for.")
    elif code in _OUT_OF_DATE:
        fix = tr("Check this computer's clock, or have the certificate renewed.")
    elif ca_file:
        fix = tr("Check that {path} holds the authority that signed its certificate.", path=ca_file)
    else:
        fix = tr("If your organisation signs its own certificates, give the connection its CA file (--ca-file).")
    return cause.rstrip("."), fix
