"""Projects, their keys, and who may change them."""

from support.accounts import signed_in
from support.inbox import Inbox, envelope, named_crash


def add_project(server, name, status=201):
    body = {"name": name}
    return server.post("/api/v1/projects", json_body=body, token=server.token, status=status).json


def test_the_first_project_has_a_lasting_dsn_at_the_public_url(serve):
    server = serve("--public-url", "https://crashes.example.com:8443/inbox/")
    [project] = server.get("/api/v1/projects", token=server.token).json["projects"]
    [key] = project["keys"]
    assert (project["id"], project["slug"]) == (1, "default")
    assert project["dsn"] == f"https://{key['key']}@crashes.example.com:8443/inbox/1"
    server.kill()
    server.start()
    assert Inbox(server).get("") == project


def test_a_name_gives_a_slug_that_no_other_project_has(inbox):
    server = inbox.server
    made = add_project(server, "  Shop's <App> (iOS) ")
    assert (made["name"], made["slug"]) == ("Shop's <App> (iOS)", "shop-s-app-ios")
    assert add_project(server, "商店")["slug"] == "商店"
    add_project(server, "shop s app IOS", 409)
    inbox.request("PATCH", "", json_body={"name": made["name"]}, status=409)
    for name in ("", "!?", "a\nb", "a" * 101, 7, None):
        add_project(server, name, 422)

    dsn = inbox.dsn
    for name in ("Till", "TILL"):
        renamed = inbox.request("PATCH", "", json_body={"name": name}).json
        assert (renamed["name"], renamed["slug"], renamed["dsn"]) == (name, "till", dsn)


def test_a_key_is_replaced_without_a_gap(inbox):
    inbox.request("DELETE", f"keys/{inbox.key}", status=409)
    inbox.request("POST", "keys", status=201)
    renewed = Inbox(inbox.server, inbox.project)
    inbox.send(named_crash("pay"))
    left = inbox.request("DELETE", f"keys/{inbox.key}").json["keys"]
    assert [each["key"] for each in left] == [renewed.key]
    inbox.post_envelope(envelope([("event", named_crash("pay"))]), status=403)
    renewed.send(named_crash("pay"))
    assert inbox.counts() == [("pay", 2)]


def test_keys_are_limited_and_belong_to_one_project(inbox):
    for _ in range(19):
        inbox.request("POST", "keys", status=201)
    assert "20" in inbox.request("POST", "keys", status=409).json["detail"]
    inbox.request("DELETE", f"keys/{Inbox(inbox.server).key}", status=404)


def test_deleting_a_project_leaves_the_others_and_frees_only_its_name(inbox):
    server = inbox.server
    doomed = Inbox(server, add_project(server, "Doomed")["id"])
    event = named_crash("pay")
    for each in (inbox, doomed):
        each.send(event)
    doomed.request("DELETE", "", status=204)
    doomed.request("GET", "issues", status=404)
    doomed.post_envelope(envelope([("event", event)]), status=403)
    assert inbox.counts() == [("pay", 1)]
    assert add_project(server, "Doomed")["id"] > doomed.project


def test_a_member_decides_on_issues_and_manages_nothing(inbox):
    inbox.send(named_crash("pay"))
    member, project = signed_in(inbox.server), f"projects/{inbox.project}"
    member.request("PATCH", f"{project}/issues/{inbox.issues()[0]['id']}", {"status": "ignored"})
    assert member.request("GET", project).json["dsn"] == inbox.dsn
    for method, path in (
        ("DELETE", ""),
        ("POST", "/keys"),
        ("DELETE", "/releases/shop@1.0"),
        ("GET", "/webhook"),
        ("PUT", "/webhook"),
    ):
        member.request(method, project + path, status=403)
