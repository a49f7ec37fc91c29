"""The files in deploy/cluster, with nginx."""

from support.folders import CHECKOUT
from support.inbox import Inbox, envelope, named_crash
from support.nginx import Nginx
from support.server import eventually


def variables(settings):
    """Those that the example names, and overrides that keep this installation apart."""
    named = {key.upper().replace(".", "_"): value for key, value in settings.items()}
    own = ("KAFKA_TOPIC", "KAFKA_GROUP", "KAFKA_OPTIONS", "CLICKHOUSE_DATABASE", "S3_PREFIX")
    return named | {f"FAULTLINE_{name}": named[name] for name in own}


def test_nginx_sends_each_path_to_its_role_and_passes_over_a_dead_node(serve, backends, tmp_path):
    flags = ("--config", CHECKOUT / "deploy/cluster/cluster.yml", "--inbox-workers=1")
    env = variables(backends.settings())
    roles = {"ingest1": "ingest", "ingest2": "ingest", "web1": "web", "web2": "web,worker"}
    nodes = {name: serve(*flags, "--role", role, env=env) for name, role in roles.items()}
    eventually(lambda: all(n.get("/ready", status=None).status == 200 for n in nodes.values()))
    inbox = Inbox(nodes["web1"])
    assert inbox.dsn.endswith("@crashes.example.com/1")

    with Nginx(tmp_path) as nginx:
        addresses = {f"{name}:3021": f"127.0.0.1:{node.port}" for name, node in nodes.items()}
        nginx.start("cluster/nginx.conf", addresses)
        for number in range(6):
            if number == 2:
                nodes["ingest1"].kill()
            body = envelope([("event", named_crash("pay"))])
            assert nginx.call("POST", f"/api/1/envelope/?sentry_key={inbox.key}", body)[0] == 200
        token = {"Authorization": f"Bearer {inbox.server.token}"}
        assert nginx.call("GET", "/api/v1/projects", None, token)[0] == 200
    inbox.settle()
    assert inbox.counts() == [("pay", 6)]
