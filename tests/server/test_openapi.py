"""The OpenAPI description, against the server's own routes and answers."""

import hashlib
import re

import openapi_spec_validator

from support.folders import CHECKOUT
from support.minidump import Minidump, Module, Thread
from support.openapi import OPERATIONS, SPEC, TEXT, check_against


def filled(path: str, value: str = "x") -> str:
    return re.sub(r"\{\w+\}", value, path)


def test_the_description_is_valid_and_served(serve):
    openapi_spec_validator.validate(SPEC)
    assert serve().get("/openapi.yaml").text == TEXT


def test_it_has_exactly_the_servers_routes(serve):
    labels = r'duration_seconds_count\{method="([A-Z]+)",route="(.*?)"'
    routes = re.findall(labels, serve().get("/metrics").text)
    assert {(method, path.replace("...}", "}")) for method, path in routes} == set(OPERATIONS)


def test_it_says_truly_who_may_call_each_route(serve):
    local, closed = serve(), serve("--symbolicator-routes", "token")
    made = closed.post("/api/v1/tokens", json_body={"name": "ci"}, token=closed.token, status=201)
    for (method, path), operation in OPERATIONS.items():
        if operation["operationId"] == "sendUnrealArchive":
            continue  # OpenAPI has no word for a key in the path
        is_public = not operation["security"]
        for server, token, is_allowed in (
            (local, None, is_public or {} in operation["security"]),
            (closed, None, is_public),
            (closed, made.json["token"], is_public or {"uploadToken": []} in operation["security"]),
            (closed, closed.token, {"dsnKey": []} not in operation["security"]),
        ):
            answer = server.request(method, filled(path), token=token, status=None)
            assert (answer.status not in (401, 403)) == is_allowed, (method, path, token)


def test_real_requests_and_answers_have_the_described_shapes(serve):
    server = serve()
    called = set()

    def call(method, path, value="x", **options):
        operation = OPERATIONS[method, path]
        called.add((method, path))
        if "json_body" in options:
            content = operation["requestBody"]["content"]
            check_against(content["application/json"]["schema"], options["json_body"])
        answer = server.request(method, filled(path, value), token=server.token, **options)
        responses = operation["responses"]
        response = responses.get(str(answer.status), responses["default"])
        if "$ref" in response:
            response = SPEC["components"]["responses"][response["$ref"].rpartition("/")[2]]
        assert bool(answer.body) == ("content" in response)
        kind = answer.headers.get_content_type()
        if answer.body and (schema := response["content"][kind].get("schema")):
            check_against(schema, answer.json if kind == "application/json" else answer.text)
        return answer

    dwarf = (CHECKOUT / "examples/Shop.app.dSYM/Contents/Resources/DWARF/Shop").read_bytes()
    (stored,) = call("POST", "/api/v1/symbols", body=dwarf).json["symbols"]
    uuid = stored["debug_id"]
    call("POST", "/api/v1/symbols", body=b"no debug file", status=422)
    call("POST", "/api/v1/symbols/query", json_body={"debug_ids": [uuid, uuid[:-4] + "0000"]})
    call("GET", "/api/v1/symbols")
    call("GET", "/proxy/{path}", f"_.dwarf/mach-uuid-sym-{uuid.replace('-', '')}/_.dwarf")

    report = [("apple_crash_report", (CHECKOUT / "examples/Shop.crash").read_bytes())]
    call("POST", "/applecrashreport", parts=report)
    request = {
        "options": {"dif_candidates": True},
        "stacktraces": [{"frames": [{"instruction_addr": "0x14020"}, {"instruction_addr": 1}]}],
        "modules": [{"type": "macho", "debug_id": uuid, "image_addr": "0x10000"}],
    }
    assert "Cart.m" in call("POST", "/symbolicate", json_body=request).text
    dump = Minidump(threads=[Thread(1, {"rip": 0x1010})], modules=[Module("a", 0x1000, 0x100)])
    call("POST", "/minidump", parts=[("upload_file_minidump", dump.to_bytes())])
    stored_dump = {"type": "minidump", "storage_url": server.url}
    call("POST", "/symbolicate-any", json_body={"symbolicate": stored_dump})
    call("GET", "/requests/{id}", status=404)
    stack = {"frames": [{"abs_path": "app.js", "lineno": 1}]}
    call("POST", "/symbolicate-js", json_body={"stacktraces": [stack]})
    stack = {"frames": [{"module": "a.a", "function": "a", "index": 0}]}
    call("POST", "/symbolicate-jvm", json_body={"stacktraces": [stack]})

    sha1 = hashlib.sha1(dwarf).hexdigest()
    chunks = "/api/0/organizations/{organization}/chunk-upload"
    assemble = "/api/0/projects/{organization}/{project}/files/difs/assemble"
    call("GET", chunks)
    artifacts = "/api/0/organizations/{organization}/artifactbundle/assemble"
    call("POST", artifacts, json_body={"checksum": sha1, "chunks": [sha1]})
    call("POST", assemble, json_body={sha1: {"name": "Shop", "chunks": [sha1]}})
    call("POST", chunks, parts=[("file", sha1, dwarf)])
    call("POST", assemble, json_body={sha1: {"name": "Shop", "chunks": [sha1]}})

    call("POST", "/api/v1/projects/{project}/reports", "1", body=report[0][1])
    for path in ("/api/{project}/envelope", "/api/{project}/store"):
        call("OPTIONS", path, status=204)
        call("POST", path, "1", status=401)
    call("POST", "/api/{project}/minidump", "1", status=401)
    call("POST", "/api/{project}/unreal/{key}", "1", status=403)

    for (method, path), operation in OPERATIONS.items():
        if operation["tags"] == ["Views"]:
            call(method, path, status=404)

    password = {"password": "correct horse battery"}
    call("GET", "/api/v1/session")
    call("POST", "/api/v1/setup", json_body={"code": server.token, "name": "ada", **password})
    call("POST", "/api/v1/session", json_body={"name": "ada", **password})
    call("POST", "/api/v1/password", json_body={"current_password": "", **password}, status=401)
    call("DELETE", "/api/v1/session", status=204)
    call("POST", "/api/v1/users", json_body={"name": "x"}, status=201)
    code = re.search("[0-9a-f]{64}", call("POST", "/api/v1/users/{name}/link").json["link"])[0]
    call("POST", "/api/v1/welcome", json_body={"code": code, **password})
    call("PATCH", "/api/v1/users/{name}", json_body={"role": "admin"})
    call("GET", "/api/v1/users")
    call("DELETE", "/api/v1/users/{name}", status=204)

    project = "/api/v1/projects/{project}"
    made = str(call("POST", "/api/v1/projects", json_body={"name": "A"}, status=201).json["id"])
    call("GET", "/api/v1/projects")
    call("PATCH", project, made, json_body={"name": "B"})
    call("POST", f"{project}/keys", made, status=201)
    call("DELETE", project + "/keys/{key}", made, status=404)
    call("DELETE", project + "/releases/{release}", made, status=404)
    issue = project + "/issues/{issue}"
    call("PATCH", issue, made, json_body={"status": "resolved"}, status=404)
    call("POST", f"{issue}/merge", made, json_body={"issues": [1]}, status=404)
    call("POST", f"{issue}/unmerge", made, status=404)
    call("POST", f"{project}/webhook/test", made, status=404)
    call("PUT", f"{project}/webhook", made, json_body={"url": server.url, "spike_threshold": 0})
    for path in (project, f"{project}/releases", f"{project}/webhook"):
        call("GET", path, made)
    for path in (f"{project}/webhook", project):
        call("DELETE", path, made, status=204)

    token = call("POST", "/api/v1/tokens", json_body={"name": "ci"}, status=201).json
    call("GET", "/api/v1/tokens")
    call("DELETE", "/api/v1/tokens/{id}", token["id"], status=204)
    for path in ("/api/0", "/api/v1/queue", "/healthcheck", "/ready", "/metrics", "/openapi.yaml"):
        call("GET", path)
    call("GET", "/")
    call("GET", "/web/{file}", "main.js")
    assert called == set(OPERATIONS)
