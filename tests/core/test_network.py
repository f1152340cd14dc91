import gzip
import time

import httpx
import pytest

from solver_dagster.core import clock
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.network import BoundedClient, Transient, retry_after, with_retries
from solver_dagster.core.text import short_line
from tests.servers.loopback import DROP, HANG, LoopbackServer, Response


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server


def get(server, response, **limits):
    server.faults.append(response)
    with BoundedClient("the service", **{"timeout_seconds": 60} | limits) as http:
        return http.get(server.url)


def failing(*failures):
    """A call that raises each of `failures` in turn and then succeeds, and what is left of them."""
    left = list(failures)

    def call():
        if left:
            raise left.pop(0)
        return "done"

    return call, left


def test_any_status_is_returned_with_its_body_decoded(server):
    packed = Response(418, gzip.compress(b'{"a": 1}'), {"Content-Encoding": "gzip"})
    response = get(server, packed)
    assert (response.status_code, response.json()) == (418, {"a": 1})


def test_silence_and_a_trickle_both_meet_the_deadline(server):
    def trickle():
        while not server.closing.is_set():
            yield b" "
            time.sleep(0.01)

    for response in (HANG, Response(200, trickle())):
        with pytest.raises(Transient, match="the service did not answer within"):
            get(server, response, timeout_seconds=0.2)


def test_a_dropped_connection_is_transient(server):
    with pytest.raises(Transient, match=r"cannot reach the service at 127\.0\.0\.1"):
        get(server, DROP)


def test_the_size_limit_is_on_the_decoded_body(server):
    packed = Response(200, gzip.compress(b"0" * 100_000), {"Content-Encoding": "gzip"})
    with pytest.raises(Unavailable, match="limit of 1,000 bytes"):
        get(server, packed, max_body_bytes=1000)


def test_transient_failures_are_retried_a_bounded_number_of_times():
    call, left = failing(*(Transient(str(number)) for number in range(4)))
    with pytest.raises(Transient, match="2"):
        with_retries(call, retries=2, pause_seconds=0)
    assert len(left) == 1
    assert with_retries(call, retries=2, pause_seconds=0) == "done"


@pytest.mark.parametrize("failure", [Unavailable("gone"), Transient("later", wait_seconds=1e99)])
def test_other_failures_and_long_waits_are_left_to_the_caller(failure):
    call, _ = failing(failure)
    with pytest.raises(Unavailable):
        with_retries(call, retries=2, pause_seconds=0)


def test_the_pause_that_a_service_asks_for_is_kept():
    failure = Transient("busy", wait_seconds=0.05)
    with_retries(failing(failure)[0], retries=1, pause_seconds=0)
    assert clock.now() >= failure.not_before


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), (" 0.5 ", 0.5), ("-1", None), ("nan", None), ("", None)]
)
def test_retry_after(header, seconds):
    assert retry_after(httpx.Response(429, headers={"Retry-After": header})) == seconds


def test_an_excerpt_is_one_short_line_without_secrets(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "0123456789abcdef")
    assert short_line("a\r\n\x1b[0m 0123456789abcdef tail", limit=17) == "a [0m [secret]..."
