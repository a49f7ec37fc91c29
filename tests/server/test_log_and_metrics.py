import json
import signal
from datetime import datetime

from prometheus_client.parser import text_string_to_metric_families

from support.command import HANG_SECONDS

FORGERY = "/a%0A%7B%22level%22:%22error%22%7D%1B%FF"


def test_each_line_of_the_log_is_one_event(serve):
    server = serve()
    server.get("/healthcheck")
    server.get(FORGERY + "?secret=1", status=404)
    server.stop()
    offer, *events = [json.loads(line) for line in server.lines]
    assert offer["link"].startswith(server.url)
    assert [event["message"] for event in events] == ["listening", "request", "stopping"]
    assert events[1]["path"] == '/a\n{"level":"error"}\x1b\ufffd'
    assert events[1]["status"] == 404
    datetime.strptime(events[0]["timestamp"], "%Y-%m-%dT%H:%M:%S.%fZ")


def test_the_log_as_text_with_every_request(serve):
    server = serve("--log-format", "text", "--log-level", "debug")
    server.get("/healthcheck")
    server.get(FORGERY, status=404)
    server.stop()
    assert len(server.lines) == 5 and "\x1b" not in server.log
    assert ' debug request method="GET" path="/healthcheck" status=200 ' in server.lines[2]


def test_an_interrupt_is_a_clean_stop_too(serve):
    server = serve()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(HANG_SECONDS) == 0


def test_prometheus_reads_the_metrics(serve):
    server = serve()
    for number in range(3):
        server.post("/symbolicate", b"{}")
        server.get(f"/requests/{number}", status=404)
        server.get(f"/unknown-{number}", status=404)
    text = server.get("/metrics").text
    families = list(text_string_to_metric_families(text))
    assert all(family.documentation and family.type != "unknown" for family in families)
    assert len({family.name for family in families}) == len(families)
    assert "unknown-" not in text

    samples = server.metrics()
    symbolicate = 'method="POST",route="/symbolicate"'
    for name in (
        f'requests_total{{{symbolicate},status="200"}}',
        'requests_total{method="GET",route="/requests/{id}",status="404"}',
        'requests_total{method="other",route="other",status="404"}',
        f"request_duration_seconds_count{{{symbolicate}}}",
        f'request_duration_seconds_bucket{{{symbolicate},le="60"}}',
    ):
        assert samples[f"faultline_http_{name}"] == 3
    assert samples["faultline_resident_memory_bytes"] > 1e6
