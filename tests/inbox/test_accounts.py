"""Accounts: getting in and out, roles, and requests from other sites."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.accounts import PASSWORD, Person, add_account, signed_in
from support.command import Faultline
from support.inbox import Inbox

PUBLIC_URL = "https://crashes.example.com/inbox"
NEW_PASSWORD = "änother pass phrase"


@pytest.fixture(scope="module")
def server(installation, faultline_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("accounts")
    faultline = Faultline(faultline_path, folder)
    with installation(faultline, folder / "data", "--public-url", PUBLIC_URL) as server:
        yield server


@pytest.fixture(scope="module")
def admin(server):
    return signed_in(server, "admin")


def code_in(link):
    return re.search(r"/#/\w+/([0-9a-f]{64})", link)[1]


def through_proxy(server, name, address):
    return Person(server, name, {"X-Forwarded-For": address})


@pytest.mark.parametrize("proof", ["link", "token"])
def test_the_first_account_needs_the_logged_link_or_the_admin_token(serve, proof):
    server = serve()
    code = code_in(server.log) if proof == "link" else server.token
    first, late = Person(server), Person(server)
    assert first.request("GET", "session").json == {"account": None, "needs_setup": True}
    form = {"name": "ada", "password": PASSWORD}
    upload = server.post("/api/v1/tokens", json_body={"name": "ci"}, token=server.token, status=201)
    for wrong in ("", "0" * 64, upload.json["token"]):
        first.request("POST", "setup", {**form, "code": wrong}, 403)
    cookie = first.request("POST", "setup", {**form, "code": code}).headers["Set-Cookie"]
    assert "Secure" not in cookie
    assert first.account["role"] == "admin"
    late.request("POST", "setup", {**form, "name": "bob", "code": code}, 409)
    assert late.request("GET", "session").json == {"account": None, "needs_setup": False}


def test_signing_in_and_out(server):
    person = Person(server, f" {add_account(server)['name'].upper()} ")
    person.request("GET", "symbols", status=401)
    answer = person.sign_in()
    attributes = set(answer.headers["Set-Cookie"].split("; ")[1:])
    assert attributes == {"HttpOnly", "SameSite=Strict", "Secure", f"Max-Age={30 * 86400}"}
    assert answer.headers["Cache-Control"] == "no-store"
    person.request("GET", "symbols")
    copy = Person(server, headers=person.headers)
    person.request("DELETE", "session", status=204)
    copy.request("GET", "symbols", status=401)


def test_a_refusal_does_not_tell_whether_the_name_exists(server):
    names = add_account(server)["name"], add_account(server, password="")["name"], "no\0body' --"
    answers = {Person(server, name).sign_in("", 401).text for name in names}
    assert len(answers) == 1


def test_an_invitation_works_once_and_a_new_link_replaces_it(server, admin):
    invited = admin.request("POST", "users", {"name": "Bo+ios@example.com"}, 201).json
    assert (invited["role"], invited["has_password"]) == ("member", False)
    assert invited["link"].startswith(f"{PUBLIC_URL}/#/welcome/")
    assert invited["link"].endswith("?name=bo%2Bios@example.com")
    renewed = admin.request("POST", "users/bo+ios@example.com/link").json
    old, new = code_in(invited["link"]), code_in(renewed["link"])
    Person(server, headers={"Cookie": f"faultline_session={new}"}).request(
        "GET", "symbols", status=401
    )
    person = Person(server, invited["name"])
    person.request("POST", "welcome", {"code": old, "password": PASSWORD}, 403)
    person.request("POST", "welcome", {"code": new, "password": "short"}, 422)
    person.request("POST", "welcome", {"code": new, "password": PASSWORD})
    assert person.account["name"] == invited["name"]
    person.request("POST", "welcome", {"code": new, "password": NEW_PASSWORD}, 403)
    person.sign_in()


def test_a_new_password_ends_the_other_sign_ins(server):
    person = signed_in(server)
    elsewhere = Person(server, person.name)
    elsewhere.sign_in()
    person.request("POST", "password", {"current_password": "no", "password": NEW_PASSWORD}, 403)
    person.request("POST", "password", {"current_password": PASSWORD, "password": NEW_PASSWORD})
    assert person.account
    assert not elsewhere.account
    elsewhere.sign_in(status=401)
    elsewhere.sign_in(NEW_PASSWORD)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": ""}, "name"),
        ({"name": "<b>"}, "name"),
        ({"name": ".."}, "name"),
        ({"name": "a\0b"}, "name"),
        ({"name": "a" * 101}, "name"),
        ({"role": "owner"}, "role"),
        ({"password": "é" * 9}, "password"),
        ({"password": "a" * 1025}, "password"),
    ],
)
def test_what_is_unfit_is_refused_with_the_cause(admin, fields, cause):
    assert cause in admin.request("POST", "users", {"name": "cy", **fields}, 422).json["detail"]


def test_other_mistakes_are_refused(server, admin):
    admin.request("POST", "users", {"name": admin.name.upper()}, 409)
    admin.request("DELETE", "users/nobody", status=404)
    server.post("/api/v1/session", b"name=ada", status=400)
    server.post("/api/v1/session", json_body={"password": "a" * 20_000}, status=413)


def test_a_role_and_a_removal_hold_at_once(server, admin):
    person = signed_in(server)
    path = f"users/{person.name}"
    person.request("PATCH", path, {"role": "admin"}, 403)
    person.request("GET", "tokens", status=403)
    admin.request("PATCH", path, {"role": "admin"})
    assert "argon2" not in person.request("GET", "users").text
    person.request("PATCH", path, {"role": "member"}, 409)
    person.request("DELETE", path, status=409)
    admin.request("DELETE", path, status=204)
    person.request("GET", "symbols", status=401)


def test_a_dsn_key_opens_nothing(server):
    key = Inbox(server).key
    for headers in (
        {"Authorization": f"Bearer {key}"},
        {"X-Sentry-Auth": f"Sentry sentry_key={key}"},
        {"Cookie": f"faultline_session={key}"},
    ):
        Person(server, headers=headers).request("GET", "projects", status=401)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "https://crashes.example.com.elsewhere.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_a_page_of_another_origin_changes_nothing(admin, headers):
    admin.request("POST", "tokens", {"name": "planted"}, 403, **headers)
    admin.request("DELETE", "session", None, 403, **headers)
    admin.request("POST", "session", {"name": admin.name, "password": PASSWORD}, 403, **headers)
    assert "planted" not in admin.request("GET", "tokens").text


def test_the_servers_own_pages_may_change_things(server, admin):
    for origin in (server.url, "https://crashes.example.com"):
        admin.request("POST", "tokens", {"name": "ci"}, 201, Origin=origin)


def test_only_the_dashboards_own_scripts_may_run(server):
    policy = server.get("/").headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    headers = server.get("/api/v1/session").headers
    assert "sandbox" in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_five_wrong_passwords_stop_that_address_and_no_other(server):
    name = add_account(server)["name"]

    def guess(number):
        guesser = through_proxy(server, name, f"198.51.100.{number}, 2001:db8::{number}")
        return guesser.request("POST", "session", {"name": name, "password": "no"}, None).status

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(guess, range(8))) == [401] * 5 + [429] * 3
    refusal = through_proxy(server, name, "2001:db8::99").sign_in(status=429)
    assert 0 < int(refusal.headers["Retry-After"]) <= 15 * 60
    through_proxy(server, name, "2001:db8:1::1").sign_in()


def test_guesses_are_limited_across_names_and_across_addresses(server):
    for number in range(20):
        through_proxy(server, "target", f"203.0.113.{number}").sign_in(status=401)
        name = "target" if number < 5 else f"other{number}"
        through_proxy(server, name, "192.0.2.1").sign_in(status=401)
    through_proxy(server, "another", "192.0.2.1").sign_in(status=429)
    for _ in range(5):
        through_proxy(server, "target", "192.0.2.2").sign_in(status=401)
    through_proxy(server, "target", "192.0.2.3").sign_in(status=429)


def test_sign_ins_and_limits_outlast_a_restart(serve):
    server = serve()
    person = signed_in(server)
    for number in range(5):
        # Without a public address no proxy is expected, so its header counts for nothing.
        through_proxy(server, person.name, f"192.0.2.{number}").sign_in("wrong", 401)
    server.kill()
    server.start()
    assert person.account["name"] == person.name
    person.sign_in(status=429)
    assert "/#/setup/" not in server.log


def test_every_route_admits_whom_its_description_names_and_no_other_site(server, admin):
    member = signed_in(server)
    for path, item in yaml.safe_load(server.get("/openapi.yaml").text)["paths"].items():
        for method, operation in item.items():
            if method == "parameters" or not path.startswith("/api/v1/"):
                continue
            call = method.upper(), re.sub(r"\{\w+\}", "999", path.removeprefix("/api/v1/"))
            if method != "get":
                admin.request(*call, status=403, Origin="https://elsewhere.example")
            if security := operation["security"]:
                is_admitted = member.request(*call, status=None).status not in (401, 403)
                assert is_admitted == ({"signedIn": []} in security), call
                assert is_admitted or {"signedIn": ["admin"]} in security, call
