"""Sending crashes to a server's inbox, and reading what it makes of them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode, urlsplit
from uuid import UUID, uuid4

from support.builder import Image
from support.server import Answer, Server, eventually

LOAD_ADDRESS = 0x104000000

Json = dict[str, Any]
# An item's headers, or just its type, and its payload.
Item = tuple[str | Json, bytes | Json]


def envelope(items: Iterable[Item], **headers: object) -> bytes:
    lines = [json.dumps(headers).encode()]
    for header, payload in items:
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        fields = {"type": header} if isinstance(header, str) else header
        lines += [json.dumps({**fields, "length": len(data)}).encode(), data]
    return b"\n".join(lines) + b"\n"


def _crash(frames: Sequence[Json], images: Sequence[Json], fields: Mapping[str, object]) -> Json:
    exception = {
        "type": "EXC_BAD_ACCESS",
        "value": "KERN_INVALID_ADDRESS at 0x10",
        "mechanism": {"type": "mach", "handled": False},
        "stacktrace": {"frames": list(reversed(frames))},
    }
    return {
        "event_id": uuid4().hex,
        "platform": "cocoa",
        "level": "fatal",
        "release": "shop@1.0",
        "contexts": {
            "os": {"name": "iOS", "version": "17.4", "build": "21E219"},
            "device": {"model": "iPhone15,2"},
        },
        "exception": {"values": [exception]},
        "debug_meta": {"images": list(images)},
        **fields,
    }


def named_crash(*functions: str, **fields: object) -> Json:
    """A Sentry event whose frames, innermost first, have names. `fields` replace its own."""
    return _crash([{"function": name, "in_app": True} for name in functions], [], fields)


def native_crash(image: Image, *symbols: str, **fields: object) -> Json:
    """A Sentry event with only addresses, which lie in these functions, innermost first."""
    frames = [{"instruction_addr": hex(LOAD_ADDRESS + image.offset(name) + 4)} for name in symbols]
    listed = {
        "type": "macho" if image.dsym else "elf",
        "code_file": f"/private/var/containers/Bundle/Application/1/Shop.app/{image.name}",
        "debug_id": str(image.uuid),
        "image_addr": hex(LOAD_ADDRESS),
        "image_size": image.text_size,
    }
    return _crash(frames, [listed], fields)


class Inbox:
    """One project of a server, seen with the admin token. Paths are relative to the project's."""

    def __init__(self, server: Server, project: int = 1):
        self.server = server
        self.project = project
        self.key = urlsplit(self.dsn).username

    @classmethod
    def of_new_project(cls, server: Server) -> "Inbox":
        body = {"name": uuid4().hex}
        made = server.post("/api/v1/projects", json_body=body, token=server.token, status=201)
        return cls(server, made.json["id"])

    @property
    def dsn(self) -> str:
        projects = self.server.get("/api/v1/projects", token=self.server.token).json["projects"]
        return str(next(each["dsn"] for each in projects if each["id"] == self.project))

    def request(self, method: str, path: str, body: bytes | None = None, **options: Any) -> Answer:
        path = f"/api/v1/projects/{self.project}/{path}"
        return self.server.request(method, path, body, **{"token": self.server.token, **options})

    def get(self, path: str, **query: object) -> Any:
        return self.request("GET", f"{path}?{urlencode(query, doseq=True)}").json

    def post_envelope(
        self, body: bytes, headers: Mapping[str, str] | None = None, status: int | None = 200
    ) -> Answer:
        auth = {"X-Sentry-Auth": f"Sentry sentry_version=7, sentry_key={self.key}"}
        path = f"/api/{self.project}/envelope/"
        return self.server.post(path, body, headers=auth | dict(headers or {}), status=status)

    def send(self, *events: Json) -> None:
        """Each in an envelope of its own. Returns once they are stored."""
        for event in events:
            self.post_envelope(envelope([("event", event)], event_id=event["event_id"]))
        self.settle()

    def send_report(self, contents: bytes) -> Answer:
        """Returns once it is stored."""
        answer = self.request("POST", "reports", contents)
        self.settle()
        return answer

    def upload(self, image: Image) -> None:
        """Returns once the events that lacked these symbols are regrouped."""
        self.server.post("/api/v1/symbols", image.dwarf.read_bytes(), token=self.server.token)
        eventually(lambda: image.uuid not in self.missing_symbols())

    def backlog(self) -> int:
        return int(self.server.get("/api/v1/queue", token=self.server.token).json["backlog"])

    def settle(self) -> None:
        """A broker that is slow to tell the backlog makes for a 503, which is waited out."""

        def is_empty() -> bool:
            answer = self.server.get("/api/v1/queue", token=self.server.token, status=None)
            assert answer.status in (200, 503), answer.text
            return answer.status == 200 and answer.json["backlog"] == 0

        eventually(is_empty)

    def issues(self, **filters: object) -> list[Json]:
        return list(self.get("issues", **filters)["issues"])

    def counts(self, **filters: object) -> list[tuple[str, int]]:
        """Each issue's culprit and count, sorted."""
        return sorted((issue["culprit"], issue["count"]) for issue in self.issues(**filters))

    def events(self, **filters: object) -> list[Json]:
        return list(self.get("events", **filters)["events"])

    def event(self, event_id: str) -> Json:
        return dict(self.get(f"events/{event_id}"))

    def missing_symbols(self) -> set[UUID]:
        missing = self.get("missing-symbols")
        system = [image for build in missing["system"] for image in build["images"]]
        return {UUID(image["uuid"]) for image in missing["app"] + system}
