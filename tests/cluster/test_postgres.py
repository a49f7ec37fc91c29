"""Servers that share only their registry, in a PostgreSQL that these tests may take away."""

import hashlib
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from uuid import uuid4

import pytest

from support.accounts import Person, signed_in
from support.command import Faultline
from support.inbox import Inbox, envelope, named_crash
from support.server import Server, eventually
from support.services.postgres import Postgres

NO_TOKEN = {"FAULTLINE_TOKEN": None}


@pytest.fixture(scope="module")
def postgres(backends):
    return backends.postgres


@pytest.fixture
def database(postgres):
    name = uuid4().hex
    postgres.settings(name)
    return name


@pytest.fixture
def node(faultline, tmp_path, postgres, database):
    """Starts a server on this test's database."""
    with ExitStack() as servers:

        def start(**env):
            env = {"FAULTLINE_POSTGRES_URL": postgres.url(database), **env}
            return servers.enter_context(Server(faultline, tmp_path / uuid4().hex, env=env))

        yield start


@pytest.fixture(scope="module")
def pair(faultline_path, tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("pair")
    faultline = Faultline(faultline_path, folder)
    env = {"FAULTLINE_POSTGRES_URL": postgres.settings("pair")["postgres.url"]}
    with (
        Server(faultline, folder / "a", env=env) as a,
        Server(faultline, folder / "b", env=env) as b,
    ):
        yield a, b


def together(action, items):
    with ThreadPoolExecutor(len(items)) as threads:
        return list(threads.map(action, items))


def post(inbox, status=200, **fields):
    event = named_crash("pay", **fields)
    return inbox.post_envelope(envelope([("event", event)]), status=status)


def wait_until_ready(server):
    eventually(lambda: server.get("/ready", status=None).status == 200)


def make_token(server):
    body = {"name": "ci"}
    return server.post("/api/v1/tokens", json_body=body, token=server.token, status=201).json


def test_servers_that_start_together_make_the_schema_once(node, postgres, database):
    servers = together(lambda _: node(), range(4))
    assert len({Inbox(server).key for server in servers}) == 1
    assert postgres.sql(database, "SELECT version FROM schema_versions ORDER BY 1") == "1\n2"
    assert postgres.sql(database, "SELECT count(*) FROM projects") == "1"
    assert not [server.log for server in servers if "PostgreSQL" in server.log]


def test_owner_of_the_database_needs_no_other_right(node, postgres):
    postgres.sql("postgres", "CREATE USER plain PASSWORD 'a@b/c'; CREATE DATABASE own OWNER plain")
    url = f"postgresql://plain:a%40b%2Fc@127.0.0.1:{postgres.port}/own"
    inbox = Inbox(node(FAULTLINE_POSTGRES_URL=url))
    inbox.send(named_crash("pay"))
    assert inbox.counts() == [("pay", 1)]


def test_admin_token_of_the_first_schema_keeps_working(node, postgres, database):
    first = node()
    wait_until_ready(first)
    first.stop()
    postgres.sql(
        database,
        "DELETE FROM schema_versions WHERE version = 2;"
        "DROP TABLE loose_objects; DROP INDEX shared_files_by_digest;"
        "ALTER TABLE admin_token RENAME digest TO secret; INSERT INTO admin_token VALUES ('old')",
    )
    node(**NO_TOKEN).get("/api/v1/projects", token="old")


def test_schema_of_a_later_release_is_refused(node, postgres, database):
    first = node()
    wait_until_ready(first)
    first.stop()
    postgres.sql(database, "INSERT INTO schema_versions VALUES (99)")
    server = node()
    server.wait_for_log(r"a later Faultline wrote this database \(schema 99")
    server.get("/ready", status=503)
    server.get("/api/v1/projects", token=server.token, status=503)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@more@127.0.0.1:{port}/db",
        "postgresql://127.0.0.1:hunter2/more@127.0.0.1:{port}/db",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/db",
        "postgresql://me:hunter2@127.0.0.1:{port}/db?nonsense=1",
        "hunter2",
    ],
)
def test_malformed_url_is_refused_without_its_password(faultline, tmp_path, postgres, url):
    config = tmp_path / "settings.yml"
    config.write_text(f"postgres:\n  url: '{url.format(port=postgres.port)}'\n")
    flags = ["--config", config, "--data", tmp_path / "data", "--listen", "127.0.0.1:0"]
    complaint = faultline("serve", *flags, status=1).stderr
    assert "postgresql://USER:PASSWORD@" in complaint
    assert "hunter2" not in complaint


def test_events_in_sqlite_are_not_given_another_registry(faultline, tmp_path, postgres, database):
    with Server(faultline, tmp_path / "data"):
        pass
    config = tmp_path / "settings.yml"
    config.write_text(f"postgres:\n  url: {postgres.url(database)}\n")
    flags = ["--config", config, "--data", tmp_path / "data", "--listen", "127.0.0.1:0"]
    assert "faultline migrate" in faultline("serve", *flags, status=1).stderr


def test_wrong_password_is_named_and_not_repeated(node, postgres, database):
    url = postgres.url(database).replace(postgres.password, "hunter2")
    server = node(FAULTLINE_POSTGRES_URL=url)
    server.wait_for_log("password authentication failed")
    answer = server.get("/api/v1/projects", token=server.token, status=503)
    assert "hunter2" not in server.log + answer.text


def test_writers_on_two_servers_open_each_issue_once(pair, postgres):
    first = Inbox.of_new_project(pair[0])
    inboxes = [first, Inbox(pair[1], first.project)]
    names = [f"step{chr(ord('a') + i)}" for i in range(20)]

    def send(inbox):
        inbox.send(*(named_crash(name, release=f"shop@1.{i}") for name in names for i in (1, 2)))

    together(send, inboxes * 2)
    seen = [{issue["culprit"]: issue["id"] for issue in each.issues()} for each in inboxes]
    assert seen[0] == seen[1]
    assert sorted(seen[0]) == names
    spans = f"SELECT count(*) FROM issues WHERE project = {first.project}"
    spans += " GROUP BY first_release = 'shop@1.1' AND last_release = 'shop@1.2'"
    assert postgres.sql("pair", spans) == "20"
    assert [server.metrics()["faultline_inbox_store_errors_total"] for server in pair] == [0, 0]


def test_limit_holds_against_writers_on_two_servers(pair):
    project = Inbox.of_new_project(pair[0]).project
    inboxes = [Inbox(server, project) for server in pair] * 15
    statuses = together(lambda inbox: inbox.request("POST", "keys", status=None).status, inboxes)
    assert sorted(statuses) == [201] * 19 + [409] * 11


def test_events_of_a_known_issue_need_no_turn_to_write(pair, postgres):
    inbox = Inbox.of_new_project(pair[0])
    inbox.send(named_crash("pay", release="f00d"), named_crash("pay", release="beef"))
    with postgres.session("pair", "SELECT pg_advisory_lock(17996, 1)"):
        inbox.send(named_crash("pay", release="f00d"), named_crash("pay", release="beef"))
        assert inbox.counts() == [("pay", 4)]


@pytest.mark.parametrize("release", ["a\0b", "\\x41", "'; DROP TABLE issues; --", "a" + "é" * 150])
def test_any_text_is_kept_as_sqlite_keeps_it(pair, faultline, tmp_path, release):
    def names_in(inbox):
        session = {"sid": str(uuid4()), "init": True, "attrs": {"release": release + "!"}}
        inbox.post_envelope(envelope([("session", session)]))
        inbox.send(named_crash("pay", release=release))
        return sorted(each["name"] for each in inbox.get("releases")["releases"])

    with Server(faultline, tmp_path / "data") as alone:
        expected = names_in(Inbox(alone))
    assert expected
    assert names_in(Inbox.of_new_project(pair[0])) == expected


def test_key_holds_and_ends_at_once_on_another_server(pair):
    managed = Inbox.of_new_project(pair[0])
    sender = Inbox(pair[1], managed.project)
    post(sender)
    managed.request("POST", "keys", status=201)
    managed.request("DELETE", f"keys/{sender.key}")
    post(sender, 403)
    post(Inbox(pair[1], managed.project))


def test_upload_token_holds_and_ends_at_once_on_another_server(pair, postgres):
    first, second = pair
    made = make_token(first)
    listed = second.get("/api/v1/tokens", token=second.token).json["tokens"]
    assert [token["id"] for token in listed] == [made["id"]]
    assert postgres.sql("pair", f"SELECT digest = '{made['token']}' FROM upload_tokens") == "f"
    large = b"x" * 500_000
    second.post("/api/v1/symbols", large, token=made["token"], status=422)
    second.post("/api/v1/projects", large, token=made["token"], status=403)
    second.request("DELETE", f"/api/v1/tokens/{made['id']}", token=second.token, status=204)
    first.post("/api/v1/symbols", large, token=made["token"], status=401)
    first.request("DELETE", f"/api/v1/tokens/{made['id']}", token=first.token, status=404)


def test_sign_in_holds_and_ends_at_once_on_another_server(pair):
    person = signed_in(pair[0])
    elsewhere = Person(pair[1], headers=person.headers)
    elsewhere.request("GET", "projects")
    person.request("DELETE", "session", status=204)
    elsewhere.request("GET", "projects", status=401)


def test_admin_token_outlasts_every_data_folder_and_can_be_replaced(node, postgres, database):
    def token_of(server):
        server.wait_for_log("the admin token is in a file")
        assert stat.S_IMODE((server.data / "admin-token").stat().st_mode) == 0o600
        return (server.data / "admin-token").read_text().strip()

    first = node(**NO_TOKEN)
    token = token_of(first)
    first.stop()
    second = node(**NO_TOKEN)
    second.get("/api/v1/projects", token=token)
    assert len(token) == 64
    assert not (second.data / "admin-token").exists()
    assert token not in first.log + second.log
    stored = postgres.sql(database, "SELECT encode(digest, 'escape') FROM admin_token")
    assert stored == hashlib.sha256(token.encode()).hexdigest()
    node().get("/api/v1/projects", token=token, status=401)

    postgres.sql(database, "DELETE FROM admin_token")
    second.get("/api/v1/projects", token=token_of(second))
    second.get("/api/v1/projects", token=token, status=401)


def test_lock_passes_to_another_server_when_its_holder_dies(node, postgres, database):
    def holders():
        query = "SELECT DISTINCT pid FROM pg_locks JOIN pg_database d ON d.oid = database"
        query += " WHERE locktype = 'advisory' AND objsubid = 1 AND datname = current_database()"
        return postgres.sql(database, query).split()

    first = node()
    eventually(holders)
    [former] = holders()
    node()
    assert former in holders()
    first.kill()
    eventually(lambda: holders() not in ([], [former]))


def test_events_are_accepted_while_postgres_is_away(node, postgres):
    server = node()
    inbox = Inbox(server)
    upload_token = make_token(server)["token"]
    post(inbox)
    inbox.settle()
    postgres.kill()
    try:
        server.wait_for_log("waiting for a back end")
        for minor in range(40):
            post(inbox, release=f"shop@2.{minor}")
        stranger = {"X-Sentry-Auth": "Sentry sentry_key=" + "0" * 32}
        assert inbox.post_envelope(b"{}", stranger, status=503).headers["Retry-After"]
        server.post("/api/v1/symbols", b"", token=upload_token, status=503)
        late = node()
        late.get("/ready", status=503)
    finally:
        postgres.start()
    inbox.settle()
    assert [(each["count"], each["last_release"]) for each in inbox.issues()] == [(41, "shop@2.39")]
    assert len(inbox.get("releases")["releases"]) == 41
    wait_until_ready(late)
    assert Inbox(late).key == inbox.key


def test_node_without_usable_keys_is_not_ready(node, postgres, database):
    wait_until_ready(node())
    postgres.sql(database, "ALTER TABLE project_keys RENAME TO hidden")
    server = node()
    eventually(lambda: server.get("/ready", status=None).json["back_ends"]["postgres"])
    server.get("/ready", status=503)
    postgres.sql(database, "ALTER TABLE hidden RENAME TO project_keys")
    wait_until_ready(server)


def test_silent_postgres_holds_up_only_what_needs_it(node, postgres):
    server = node(FAULTLINE_THREADS=1)
    inbox = Inbox(server)
    person = signed_in(server)
    post(inbox)
    with ThreadPoolExecutor() as threads, postgres.frozen():
        waiting = threads.submit(person.request, "GET", "projects", status=None)
        eventually(lambda: server.metrics()["faultline_http_requests_under_way"] > 1)
        assert not waiting.done()
        assert waiting.result().status == 503
        post(inbox)
    inbox.settle()
    eventually(lambda: person.request("GET", "projects", status=None).status == 200)
    assert inbox.counts() == [("pay", 2)]


def test_a_node_leaves_a_host_that_no_longer_takes_writes(node, tmp_path):
    with Postgres(tmp_path / "old") as old, Postgres(tmp_path / "new") as new:
        old.settings("shop")
        new.settings("shop")
        new.sql("shop", f"ALTER USER CURRENT_USER PASSWORD '{old.password}'")
        new.password = old.password
        wait_until_ready(node(FAULTLINE_POSTGRES_URL=new.url("shop")))
        hosts = old.url("shop").replace("/shop", f",127.0.0.1:{new.port}/shop")
        server = node(FAULTLINE_POSTGRES_URL=hosts)
        wait_until_ready(server)
        make_token(server)
        old.sql("shop", "ALTER SYSTEM SET default_transaction_read_only = on")
        old.sql("shop", "SELECT pg_reload_conf()")

        def is_written_to_the_new_host():
            body = {"name": uuid4().hex}
            server.post("/api/v1/projects", json_body=body, token=server.token, status=None)
            return new.sql("shop", "SELECT count(*) FROM projects") != "1"

        eventually(is_written_to_the_new_host)
