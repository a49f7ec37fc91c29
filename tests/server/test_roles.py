"""Roles, as far as they show with no back end running."""

import socket

import pytest

BACK_ENDS = ("postgres.url", "kafka.brokers", "clickhouse.url", "s3.bucket")
PASSWORD = "never-to-be-logged"


@pytest.fixture
def away():
    """The settings of a cluster whose services all refuse connections."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        yield {
            "postgres.url": f"postgresql://faultline:{PASSWORD}@{address}/faultline",
            "kafka.brokers": address,
            "clickhouse.url": f"http://{address}",
            "clickhouse.password": PASSWORD,
            "s3.bucket": "faultline",
            "s3.endpoint": f"http://{address}",
            "s3.access_key": "faultline",
            "s3.secret_key": PASSWORD,
        }


def variables(settings):
    return {f"FAULTLINE_{name.upper().replace('.', '_')}": text for name, text in settings.items()}


@pytest.mark.parametrize("lacking", BACK_ENDS)
def test_a_role_is_refused_without_every_back_end(faultline, tmp_path, away, lacking):
    del away[lacking]
    flags = ("--role", "worker", "--data", tmp_path / "data")
    assert f"needs {lacking}" in faultline("serve", *flags, env=variables(away), status=2).stderr
    assert not (tmp_path / "data").exists()


def test_an_unknown_role_is_refused(faultline):
    assert "'boss' is not one of" in faultline("serve", "--role", "web, boss", status=2).stderr


def test_a_backup_of_a_node_is_refused(faultline, tmp_path, away):
    result = faultline("backup", tmp_path / "copy", env=variables(away), status=1)
    assert "with their own tools" in result.stderr


def test_a_single_server_is_ready_and_its_dsn_can_have_another_address(serve):
    server = serve("--ingest-url", "https://in.example.com/")
    assert server.get("/ready").json == {"ready": True, "back_ends": {}}
    dsn = server.get("/api/v1/projects/1", token=server.token).json["dsn"]
    assert dsn.startswith("https://")
    assert dsn.endswith("@in.example.com/1")


@pytest.mark.parametrize(
    ("role", "statuses"),
    [("ingest", (404, 204)), ("worker", (404, 404)), ("Web, worker", (200, 204))],
)
def test_a_node_waits_for_its_back_ends_and_has_only_its_roles_routes(serve, away, role, statuses):
    node = serve("--role", role, config=away)
    node.get("/healthcheck")
    node.wait_for_log("waiting for a back end.*postgres")
    assert not any(node.get("/ready", status=503).json["back_ends"].values())
    assert node.metrics()['faultline_back_end_up{name="postgres"}'] == 0

    page = node.get("/", status=None)
    preflight = node.request("OPTIONS", "/api/1/envelope", status=None)
    assert (page.status, preflight.status) == statuses
    assert page.status == 200 or f"whose role is {role}" in page.text
    node.stop()
    assert PASSWORD not in node.log
    assert not list(node.data.rglob("*.sqlite"))
