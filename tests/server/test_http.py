"""What every route shares: addresses, bodies, connections and their limits."""

import http.client
import json
import socket
from contextlib import ExitStack

import pytest

from support.command import HANG_SECONDS
from support.folders import CHECKOUT
from support.server import BOUNDARY, MULTIPART, Server, eventually, multipart

REPORT = (CHECKOUT / "examples/Shop.crash").read_bytes()


def dial(server: Server) -> socket.socket:
    return socket.create_connection(("127.0.0.1", server.port), HANG_SECONDS)


def head(length: int, *more: str) -> bytes:
    lines = ["POST /symbolicate HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *more]
    return "\r\n".join([*lines, "", ""]).encode()


def read_answer(client: socket.socket) -> tuple[int, dict]:
    response = http.client.HTTPResponse(client)
    response.begin()
    return response.status, json.loads(response.read())


def start_request(server: Server, length: int) -> socket.socket:
    """Returns when the server has taken the headers, and waits for the body."""
    client = dial(server)
    client.sendall(head(length, "Expect: 100-continue"))
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return client


def body_bytes(server: Server) -> float:
    return server.metrics()["faultline_http_body_bytes"]


def test_the_health_check(serve):
    server = serve()
    assert server.get("/healthcheck").text == "ok"
    assert server.get("/healthcheck/").text == "ok"
    answer = server.request("HEAD", "/healthcheck")
    assert (answer.body, answer.headers["Content-Length"]) == (b"", "2")


def test_unknown_addresses_and_methods(serve):
    server = serve()
    for path in ("/nothing", "/healthcheck/more", "/requests/", "//healthcheck", "/%ff%00"):
        assert "nothing at" in server.get(path, status=404).json["detail"]
    assert server.get("/symbolicate", status=405).headers["Allow"] == "POST"
    assert server.post("/healthcheck", b"body", status=405).headers["Allow"] == "GET, HEAD"


def test_a_connection_outlasts_errors_and_serves_pipelined_requests(serve):
    with dial(serve()) as client:
        client.sendall(
            b"GET /nothing HTTP/1.1\r\n\r\n"
            + (head(2) + b"{}")
            + b"GET /healthcheck HTTP/1.1\r\nConnection: close\r\n\r\n"
        )
        with client.makefile("rb") as stream:
            answers = stream.read()
    assert [part[:3] for part in answers.split(b"HTTP/1.1 ")[1:]] == [b"404", b"200", b"200"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_may_reach_its_limit_but_not_pass_it(serve, chunked):
    server = serve("--symbolicate-body-max-bytes", "300KB")
    for size, status in ((300_000, 200), (300_001, 413), (30_000_000, 413)):
        body = b"{}".ljust(size)
        answer = server.post("/symbolicate", iter([body]) if chunked else body, status=status)
    assert "300000 bytes" in answer.json["detail"]


@pytest.mark.parametrize("more", [(), ("Expect: 100-continue",)])
def test_a_body_declared_too_large_is_refused_before_it_is_sent(serve, more):
    with dial(serve()) as client:
        client.sendall(head(55 * 2**20 + 1, *more))
        assert client.recv(12) == b"HTTP/1.1 413"


def test_bodies_share_a_limit_on_memory(serve):
    server = serve("--max-body-memory", "100KB")
    with start_request(server, 80_000) as first:
        first.sendall(b"{}".ljust(70_000))
        eventually(lambda: body_bytes(server) == 70_000)
        refusal = server.post("/symbolicate", b"{}".ljust(40_000), status=503)
        assert refusal.headers["Retry-After"]
        first.sendall(b" " * 10_000)
        assert read_answer(first)[0] == 200
    eventually(lambda: body_bytes(server) == 0)
    server.post("/symbolicate", b"{}".ljust(100_000))


def test_connections_past_the_limit_get_503(serve):
    server = serve("--max-connections", 5)
    with ExitStack() as stack:
        held = [stack.enter_context(start_request(server, 2)) for _ in range(5)]
        assert "too many connections" in server.get("/healthcheck", status=503).json["detail"]
        for client in held:
            client.sendall(b"{}")
            assert read_answer(client)[0] == 200
    eventually(lambda: server.get("/healthcheck", status=None).status == 200)


@pytest.mark.parametrize("opening", [b"GET /healthcheck HTTP/1.1\r\nX-Slow: ", head(100_000)])
def test_a_client_that_trickles_is_cut_off(serve, opening):
    server = serve("--client-timeout", "300ms")
    with dial(server) as client, pytest.raises(ConnectionError):
        client.sendall(opening)
        client.settimeout(0.05)
        for _ in range(400):
            client.sendall(b"a")
            try:
                assert client.recv(1) == b""
            except TimeoutError:
                continue
    assert server.metrics()["faultline_http_connections_timed_out_total"] == 1


def test_an_idle_connection_is_closed(serve):
    with dial(serve("--client-timeout", "100ms")) as client:
        assert client.recv(1) == b""


def test_a_client_that_leaves_frees_its_body(serve):
    server = serve("--client-timeout", "1h")
    for _ in range(10):
        with dial(server) as client:
            client.sendall(head(50_000) + b" " * 20_000)
    left = 'faultline_http_requests_total{method="POST",route="/symbolicate",status="499"}'
    eventually(lambda: server.metrics().get(left) == 10 and body_bytes(server) == 0)


def test_a_client_that_has_finished_sending_still_gets_its_answer(serve):
    with dial(serve()) as client:
        client.sendall(head(2) + b"{}")
        client.shutdown(socket.SHUT_WR)
        assert read_answer(client)[0] == 200


@pytest.mark.parametrize(
    "nonsense",
    [
        b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03\r\n\r\n",
        b"GET /" + b"a" * 200_000 + b" HTTP/1.1\r\n\r\n",
        b"POST /symbolicate HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        b"POST /symbolicate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\n",
    ],
    ids=["tls", "long address", "negative length", "bad chunk"],
)
def test_what_is_not_http_ends_only_its_own_connection(serve, nonsense):
    server = serve()
    with dial(server) as client:
        try:
            client.sendall(nonsense)
            assert client.recv(10) in (b"", b"HTTP/1.1 4")
        except ConnectionError:
            pass
    server.get("/healthcheck")


def test_parts_are_the_same_however_the_body_is_cut(serve):
    server = serve()
    parts = [("empty", b""), ("apple_crash_report", "a.crash", REPORT), ("options", b"{}")]
    expected = server.post("/applecrashreport", parts=parts).json
    assert expected["stacktraces"]
    body = multipart(parts)
    for size in (1, 7, 61, 1000):
        pieces = (body[at : at + size] for at in range(0, len(body), size))
        assert server.post("/applecrashreport", pieces, headers=MULTIPART).json == expected
    quoted = {"Content-Type": f'Multipart/Form-Data; boundary="{BOUNDARY}"'}
    assert server.post("/applecrashreport", body, headers=quoted).json == expected


def test_malformed_multipart_bodies(serve):
    server = serve()
    body = multipart([("apple_crash_report", REPORT)])
    for cut in (10, 60, len(body) // 2, len(body) - 10):
        server.post("/applecrashreport", body[:cut], headers=MULTIPART, status=400)
    no_boundary = {"Content-Type": "multipart/form-data"}
    assert (
        "boundary" in server.post("/applecrashreport", body, headers=no_boundary, status=400).text
    )
    server.post("/applecrashreport", parts=[("part", b"x")] * 257, status=413)


def test_a_stop_lets_requests_finish_and_takes_no_new_ones(serve):
    server = serve("--shutdown-timeout", "1m")
    with start_request(server, 2) as client:
        server.process.terminate()
        server.wait_for_log("stopping")
        with pytest.raises(ConnectionError):
            eventually(lambda: not server.get("/healthcheck", status=None))
        client.sendall(b"{}")
        assert read_answer(client)[1]["status"] == "completed"
    server.stop()


def test_a_stop_does_not_wait_for_ever(serve):
    server = serve("--shutdown-timeout", "0")
    with start_request(server, 2) as client, dial(server):
        server.stop()
        assert client.recv(1) == b""
