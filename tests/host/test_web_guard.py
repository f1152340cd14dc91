"""One real `solver up`, and a real browser that has a stranger's page open."""

import json
import re
import stat
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from solver_dagster.defs.names import STATUS_PATH
from tests.agents.routines.office import Office
from tests.browser import PATIENCE, open_browser
from tests.cli_runner import solver
from tests.daemon import solver_up, wait_until
from tests.servers.gemini import GeminiServer
from tests.servers.loopback import LoopbackServer, Response

pytestmark = pytest.mark.timeout(600)

# To a name that is not loopback, a browser sends no Sec-Fetch headers over plain HTTP.
HOSTS = ["127.0.0.1", "solver.test"]
ANSWER = """mutation { launchRun(executionParams: {
    selector: {repositoryLocationName: "solver_dagster.definitions",
        repositoryName: "__repository__", jobName: "answer"},
    runConfigData: "{ops: {give_answer: {config: {id: 1, text: Pay it}}}}"}) { __typename } }"""
ACT, READ = (f"/graphql?query={quote(query)}" for query in (ANSWER, "{ version }"))

ADD = "(tag, rest) => document.body.appendChild(Object.assign(document.createElement(tag), rest))"
LOADS = {
    "image": "add('img', {src: act})",
    "image with no referrer": "add('img', {referrerPolicy: 'no-referrer', src: read})",
    "script": "add('script', {src: base + '/vendor/graphiql/react.production.min.js'})",
    "prefetch": "add('link', {rel: 'prefetch', href: base + '/runs'})",
    "fetch": "fetch(read, {mode: 'no-cors', referrerPolicy: 'no-referrer'})",
    "post": "fetch(act, {mode: 'no-cors', method: 'POST'})",
    "post from the origin null": (
        "fetch(act, {mode: 'no-cors', method: 'POST', referrerPolicy: 'no-referrer'})"
    ),
}
NAVIGATIONS = {
    "form": "add('form', {method: 'POST', action: act}).submit()",
    "link to an operation": "add('a', {href: act, rel: 'noreferrer'}).click()",
    "link to the editor": "add('a', {href: base + '/graphql'}).click()",
    "link to a download": "add('a', {href: base + '/download_debug/1'}).click()",
    "redirect": "location = '/redirect?to=' + encodeURIComponent(read)",
}
OPEN_SOCKET = """host => new Promise(done => {
    const socket = new WebSocket(`ws://${host}/graphql`, 'graphql-ws');
    socket.onopen = () => done(true);
    socket.onerror = () => done(false);
})"""


class Stranger(LoopbackServer):
    def respond(self, request):
        if request.path == "/redirect":
            return Response(302, headers={"Location": request.query["to"]})
        return Response(body="<!doctype html><body>A stranger's page")


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with GeminiServer() as server:
        office = Office(tmp_path_factory.mktemp("guard") / "office", server)
        flags = ["--allow-host", "Solver.test", "--allow-host", "proxy.test"]
        with solver_up(office.root, server.environment, flags=flags, umask=0) as daemon:
            yield daemon


@pytest.fixture(scope="module")
def browser():
    with open_browser(
        "--no-proxy-server",
        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ) as browser:
        yield browser


@pytest.fixture(scope="module")
def stranger():
    with Stranger() as server:
        yield server


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    yield page
    page.context.close()


def under(host, server):
    return server.url.replace("127.0.0.1", host)


def statuses_from_the_ui(page):
    """As they arrive on the wire, where the page itself may not see them."""
    statuses, session = [], page.context.new_cdp_session(page)

    def note(reply):
        if "uvicorn" in reply["headers"].values():
            statuses.append(reply["statusCode"])

    session.on("Network.responseReceivedExtraInfo", note)
    session.send("Network.enable")
    return statuses


@pytest.mark.parametrize("host", HOSTS)
def test_a_page_on_another_port_gets_nothing_and_starts_nothing(daemon, stranger, page, host):
    base, statuses, got = under(host, daemon), statuses_from_the_ui(page), {}
    for way, script in (LOADS | NAVIGATIONS).items():
        page.goto(under(host, stranger))
        statuses.clear()
        page.evaluate(
            f"([base, act, read]) => {{ const add = {ADD}; setTimeout(() => {script}) }}",
            [base, base + ACT, base + READ],
        )
        if way in NAVIGATIONS:
            page.wait_for_url(lambda url: url.startswith(f"{base}/"))
        got[way] = wait_until(lambda: page.wait_for_timeout(20) or statuses, pause=0)[0]
    assert got == dict.fromkeys(LOADS | NAVIGATIONS, 403)
    assert daemon.runs() == []


@pytest.mark.parametrize("host", HOSTS)
def test_another_origin_gets_no_socket_and_no_frame(daemon, stranger, page, host):
    base = under(host, daemon)
    page.goto(under(host, stranger))
    assert not page.evaluate(OPEN_SOCKET, base.removeprefix("http://"))
    page.evaluate(f"src => new Promise(onload => ({ADD})('iframe', {{src, onload}}))", base)
    assert not page.frames[1].url.startswith(base)


def test_an_address_that_a_person_opens_cannot_redirect_to_an_operation(daemon, stranger, page):
    assert page.goto(f"{stranger.url}/redirect?to={quote(daemon.url + ACT)}").status == 403
    assert page.goto(f"{daemon.url}/graphql").status == 200


def test_a_strangers_name_that_resolves_to_this_machine_is_not_served(daemon, page):
    reply = page.goto(under("rebound.test", daemon))
    assert (reply.status, "--allow-host rebound.test" in reply.text()) == (403, True)
    assert page.evaluate("read => fetch(read).then(reply => reply.status)", READ) == 403
    assert not page.evaluate(OPEN_SOCKET, under("rebound.test", daemon).removeprefix("http://"))


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8022"}, 200),
        ({"Host": "[::1]:8022"}, 200),
        ({"Host": "127.8.0.1"}, 200),
        ({"Sec-Fetch-Mode": "cors", "Accept-Language": "*", "User-Agent": "node"}, 200),
        ({"User-Agent": "Mozilla/5.0 (Windows NT 10.0) PowerShell/7.5"}, 200),
        ({"Host": "localhost:8022", "Origin": "http://localhost:8022"}, 200),
        ({"Host": "proxy.test", "Origin": "https://proxy.test"}, 200),
        ({"Host": "proxy.test:443", "Origin": "https://proxy.test"}, 200),
        ({"X-Forwarded-Host": "proxy.test", "Origin": "https://proxy.test"}, 200),
        ({"Host": "proxy.test", "Origin": "http://proxy.test", "X-Forwarded-Proto": "https"}, 403),
        ({"Host": "proxy.test", "Origin": "https://proxy.test:8443"}, 403),
        ({"Host": "proxy.test", "Origin": "https://solver.test"}, 403),
        ({"Host": "localhost:8022", "Origin": "http://localhost:8023"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Host": "rebound.test", "X-Forwarded-Host": "localhost"}, 403),
        ({"X-Forwarded-Host": "rebound.test"}, 403),
        ({"Host": "localhost.rebound.test"}, 403),
        ({"Host": "127.0.0.1.rebound.test"}, 403),
        ({"Host": "rebound.test@localhost"}, 403),
        ({"Host": "0.0.0.0"}, 403),
    ],
    ids=json.dumps,
)
def test_scripts_tunnels_and_proxies_are_served_and_no_others(daemon, headers, status):
    with httpx.Client(base_url=daemon.url, headers=headers, trust_env=False) as client:
        replies = client.get(READ), client.post("/graphql", json={"query": "{ version }"})
    assert [reply.status_code for reply in replies] == [status, status]


def test_no_address_runs_a_mutation(daemon):
    reply = httpx.get(daemon.url + ACT, trust_env=False)
    assert (reply.status_code, reply.text) == (403, "Send a GraphQL mutation with POST.\n")


@pytest.mark.parametrize("host", HOSTS)
def test_a_link_opens_the_ui_which_then_works(daemon, stranger, page, host):
    base = under(host, daemon)
    wait_until(lambda: "request_budget" in daemon.metadata("status"))
    page.goto(under("elsewhere.test", stranger))
    statuses = statuses_from_the_ui(page)
    page.evaluate(f"href => ({ADD})('a', {{href, text: 'Status'}})", base + STATUS_PATH)
    page.get_by_role("link", name="Status").click()
    expect(page.get_by_role("cell", name="request_budget")).to_be_visible()
    assert page.evaluate(OPEN_SOCKET, base.removeprefix("http://"))

    before = len(daemon.runs())
    page.goto(
        f"{base}/locations/solver_dagster.definitions/jobs/resume/playground/setup?config={{}}"
    )
    launch = page.get_by_role("button", name="Launch Run")
    expect(launch).to_be_enabled()
    assert len(daemon.runs()) == before
    launch.click()
    page.wait_for_url(re.compile("/runs/"))
    assert (len(daemon.runs()), 403 in statuses) == (before + 1, False)


def test_the_ui_is_the_only_port_and_other_accounts_cannot_reach_the_code_server(daemon):
    parent = psutil.Process(daemon.process.pid)
    servers = [it for it in parent.children() if "--socket" in it.cmdline()]
    open_to = [link for it in (parent, *servers) for link in it.net_connections()]
    ports = {f"http://{it.laddr.ip}:{it.laddr.port}" for it in open_to if it.status == "LISTEN"}
    assert ports == {daemon.url}
    [words] = [server.cmdline() for server in servers]
    folder = Path(words[words.index("--socket") + 1]).parent
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("name", ["https://solver.test", "solver.test:443", "*", "*.test", ""])
def test_allow_host_takes_only_a_name(office, name):
    result = solver("up", "--allow-host", name, workspace=office.root)
    assert (result.status, "--allow-host takes one host name" in result.stderr) == (2, True)
