"""What a source that a request names may reach. Every address here is a server of the test's."""

import ssl

from source_requests import OPEN, ask, put_file, unified

from support.source_mocks import Reply, Site, redirect
from support.tools import run_tool, tool


def test_loopback_is_refused_in_any_spelling(serve, site, app):
    web, server = site({unified(app): app.dwarf.read_bytes()}), serve()
    for host in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        outcome = ask(server, app, [web.source(url=f"http://{host}:{web.port}")])
        assert (outcome.status, "reserved address" in outcome.details) == ("fetching_failed", True)
    assert not web.seen


def test_every_type_of_source_is_guarded(serve, site, app):
    web, server = site(), serve()
    for source in (
        {"type": "sentry", "url": web.url, "token": "t"},
        {"type": "s3", "bucket": "b", "region": ["r", web.url]},
        {"type": "gcs", "bucket": "b", "endpoint": web.url, "token_uri": web.url},
    ):
        assert "reserved address" in ask(server, app, [source | {"id": "s"}]).details
    assert not web.seen


def test_the_operators_source_does_not_open_the_way_for_a_requests(serve, site, app):
    web = site({unified(app): app.dwarf.read_bytes()})
    server = serve(config={"sources": [web.source()]})
    assert ask(server, app).has_lines
    assert ask(server, app, [web.source()]).status == "fetching_failed"


def test_a_redirect_is_guarded_too(serve, site, app):
    private = site({"/file": app.dwarf.read_bytes()})
    allowed = site({"/file": app.dwarf.read_bytes()}, host="127.0.0.2")
    server = serve(config={"allowed_networks": "127.0.0.2"})

    def through(url):
        return ask(server, app, [site({unified(app): redirect(url)}, host="127.0.0.2").source()])

    assert through(f"{allowed.url}/file").has_lines
    assert "reserved address" in through(f"{private.url}/file").details
    assert "only http" in through(app.dwarf.as_uri()).details
    assert not private.seen


def test_a_proxy_does_not_get_around_the_guard(serve, site, app):
    private, proxy = site(), site(host="127.0.0.2")
    server = serve(config={"allowed_networks": "127.0.0.2"}, env={"http_proxy": proxy.url})
    assert "reserved address" in ask(server, app, [private.source()]).details
    assert not private.seen + proxy.seen


def test_headers_follow_a_redirect_only_within_the_origin(serve, site, app):
    other = site({"/file": app.dwarf.read_bytes()})
    web = site({unified(app): redirect("/moved"), "/moved": redirect(f"{other.url}/file")})
    source = web.source(headers={"X-Key": "hush", "Authorization": "Bearer hush"})
    assert ask(serve(config=OPEN), app, [source]).has_lines
    assert [each.headers["X-Key"] for each in web.seen[:2]] == ["hush", "hush"]
    assert "hush" not in str(other.seen[0].headers)


def test_redirects_end(serve, site, app):
    web = site(otherwise=redirect("/again"))
    assert "more than 10 redirects" in ask(serve(config=OPEN), app, [web.source()]).details


def test_local_files_are_not_read(serve, app, tmp_path):
    put_file(tmp_path, unified(app), app.dwarf.read_bytes())
    source = {"id": "f", "type": "filesystem", "path": str(tmp_path), "layout": {"type": "unified"}}
    server = serve(config=OPEN | {"sources": [source]})
    assert ask(server, app).has_lines
    outcome = ask(server, app, [source])
    assert {each["status"] for each in outcome.downloads.values()} == {"noperm"}
    assert not outcome.has_lines


def test_the_containers_credentials_are_not_lent(serve, site, app):
    web = site(otherwise=Reply(500))
    server = serve(config=OPEN, env={"AWS_CONTAINER_CREDENTIALS_FULL_URI": web.url})
    source = {"id": "s", "type": "s3", "bucket": "b", "region": ["r", web.url]}
    outcome = ask(server, app, [source | {"aws_credentials_provider": "container"}])
    assert "only the operator's sources" in outcome.details
    assert not web.seen


def test_certificates_are_checked_unless_the_source_says_not_to(serve, app, tmp_path):
    run_tool(
        *(tool("openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"),
        *("-keyout", tmp_path / "key", "-out", tmp_path / "certificate"),
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    server = serve(config=OPEN)
    with Site({unified(app): app.dwarf.read_bytes()}, tls=tls) as web:
        only_debug = {"filetypes": ["mach_debug"]}
        assert "certificate" in ask(server, app, [web.source(filters=only_debug)]).details
        assert ask(server, app, [web.source(accept_invalid_certs=True)]).has_lines
