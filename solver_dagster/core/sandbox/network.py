"""What a program needs to reach a package registry from this machine, without anyone's keys."""

import os
import re
from pathlib import Path

_SYSTEM_FILES = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs"),
    *("/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust"),
    "/etc/ca-certificates",
)
_CERTIFICATES = re.compile(
    r"SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|NODE_EXTRA_CA_CERTS"
    r"|(CARGO_HTTP|GIT_SSL)_CAINFO"
)
_ADDRESSES = re.compile(
    r"(https?|all|no)_proxy|PIP_(EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX|npm_config_registry|GOPROXY",
    re.IGNORECASE,
)


def files() -> list[Path]:
    named = (value for name, value in os.environ.items() if _CERTIFICATES.fullmatch(name))
    paths = (Path(path) for path in named if path.startswith("/"))
    system = [Path(path) for path in _SYSTEM_FILES]
    return [*system, *(path for path in paths if not any(map(path.is_relative_to, system)))]


def variables() -> dict[str, str]:
    """An address with a name or a query in it may hold a key, and is left out."""
    return {
        name: value
        for name, value in os.environ.items()
        if _CERTIFICATES.fullmatch(name)
        or (_ADDRESSES.fullmatch(name) and not re.search("[@?]", value))
    }
