"""Which requests the web server answers: its own pages', a script's, and a link to a page.

The server has no login, and a browser sends it whatever any open page asks for.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from graphql import GraphQLError, OperationType, parse
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from solver_dagster.core.errors import BadInput

_PAGE_ROUTE, _API_ROUTE = "index_html_endpoint", "graphql-http"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAME = r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.?"
_AUTHORITY = re.compile(rf"(?P<host>{_NAME}|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{{1,5}}))?")

# Where a browser does not say that a request is for a frame, these make it refuse the reply.
_ISOLATION = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "X-Frame-Options": "SAMEORIGIN",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class _Authority(NamedTuple):
    host: str
    port: int | None


def host_names(names: Iterable[str]) -> frozenset[str]:
    """The values of `--allow-host`, spelt as a browser sends them."""
    return frozenset(map(_host_name, names))


class WebGuard:
    """Starlette middleware. `allowed_hosts` are served as well as the loopback names."""

    def __init__(self, app: ASGIApp, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._allowed_hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_isolated(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _ISOLATION.items():
                    MutableHeaders(scope=message).append(name, value)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(HTTPConnection(scope))):
            is_socket = scope["type"] == "websocket"
            app = WebSocketClose() if is_socket else PlainTextResponse(f"{refusal}\n", 403)
        await app(scope, receive, send_isolated)

    def _refusal(self, request: HTTPConnection) -> str | None:
        for named in _hosts_named(request.headers):
            if (found := _authority(named)) is None:
                return "The request names no valid host."
            if not (_is_loopback(found.host) or found.host in self._allowed_hosts):
                return (
                    "This host name is not served. "
                    f"To serve it, run `solver up --allow-host {found.host}`."
                )
        if _is_from_elsewhere(request) and not _is_link_to_a_page(request):
            return (
                "Another origin may only link to a page of this UI. "
                "A proxy has to pass on the Host header as the browser sent it."
            )
        if _is_mutation_by_get(request):
            return "Send a GraphQL mutation with POST."
        return None


def _is_from_elsewhere(request: HTTPConnection) -> bool:
    """Whether a browser sent it, and nothing shows that one of this server's pages asked for it."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        # Not `none` either: an address that a person opened may have redirected here.
        if headers["sec-fetch-site"] != "same-origin":
            return True
        return "origin" in headers and not _is_own_origin(request, headers["origin"])
    # Browsers leave that header out over plain HTTP to a name that is not loopback.
    if (source := headers.get("origin", headers.get("referer"))) is not None:
        return not _is_own_origin(request, source)
    # A page can withhold its address, but not these. Some scripts send one of the two.
    return headers.get("user-agent", "").startswith("Mozilla/") and "accept-language" in headers


def _is_own_origin(request: HTTPConnection, address: str) -> bool:
    try:
        scheme, netloc, *_ = urlsplit(address)
    except ValueError:
        return False
    source, own = _authority(netloc), _authority(_hosts_named(request.headers)[-1])
    # A proxy need not say that it took HTTPS. Where it does, a page on plain HTTP is not ours.
    schemes = ["https"] if request.scope["scheme"] in ("https", "wss") else _DEFAULT_PORTS
    if not (source and own and scheme in schemes):
        return False
    default = _DEFAULT_PORTS[scheme]
    return (source.host, source.port or default) == (own.host, own.port or default)


def _is_link_to_a_page(request: HTTPConnection) -> bool:
    """Every page is the same shell, which holds no data and changes nothing until it is used."""
    headers = request.headers
    is_opened_in_a_tab = (
        request.scope.get("method") == "GET"
        and headers.get("sec-fetch-mode", "navigate") == "navigate"
        and headers.get("sec-fetch-dest", "document") == "document"
        and ("sec-fetch-dest" in headers or "text/html" in headers.get("accept", ""))
        and not any(name in headers for name in ("origin", "sec-purpose", "purpose"))
    )
    if not is_opened_in_a_tab:
        return False
    if (route := _route_of(request)) == _API_ROUTE:  # Its editor, for whoever types the address.
        is_typed = headers.get("sec-fetch-site", "none") == "none" and "referer" not in headers
        return is_typed and not request.query_params
    return route == _PAGE_ROUTE


def _is_mutation_by_get(request: HTTPConnection) -> bool:
    """Refused from everyone, so that no mere address acts, whoever is made to fetch it."""
    if request.scope.get("method") != "GET" or _route_of(request) != _API_ROUTE:
        return False
    for query in request.query_params.getlist("query"):
        with suppress(GraphQLError):  # Dagster has the same parser, and reports the fault.
            for node in parse(query).definitions:
                if getattr(node, "operation", None) == OperationType.MUTATION:
                    return True
    return False


def _route_of(request: HTTPConnection) -> str | None:
    routes = (it for it in request.app.routes if it.matches(request.scope)[0] == Match.FULL)
    return next((route.name for route in routes), None)


def _hosts_named(headers: Headers) -> list[str]:
    """The last is the one in the browser's address bar."""
    forwarded = ",".join(headers.getlist("x-forwarded-host")).split(",")
    return [headers.get("host", ""), *(name.strip() for name in reversed(forwarded) if name)]


def _authority(text: str) -> _Authority | None:
    found = _AUTHORITY.fullmatch(text.lower())
    if found is None:
        return None
    return _Authority(found["host"].strip("[]"), int(found["port"]) if found["port"] else None)


def _is_loopback(host: str) -> bool:
    """By its spelling alone. What a name resolves to is up to whoever owns the name."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host_name(name: str) -> str:
    with suppress(ValueError):
        return str(ip_address(name.removeprefix("[").removesuffix("]")))
    with suppress(UnicodeError):
        if re.fullmatch(_NAME, spelt := name.encode("idna").decode().lower()):
            return spelt
    raise BadInput(
        f"--allow-host takes one host name, such as solver.example.com, with no scheme, port or "
        f"wildcard; {name!r} is not one"
    )
