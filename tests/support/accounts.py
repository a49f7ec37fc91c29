"""People who sign in to a server."""

from typing import Any
from uuid import uuid4

from support.server import Answer, Server

PASSWORD = "correct horse battery"


def add_account(server: Server, role: str = "member", **fields: object) -> Any:
    """With a name of its own and `PASSWORD`, unless `fields` say otherwise."""
    body = {"name": f"{uuid4().hex[:8]}@example.com", "role": role, "password": PASSWORD, **fields}
    return server.post("/api/v1/users", json_body=body, token=server.token, status=201).json


class Person:
    """A client that keeps its cookie. Paths are relative to /api/v1."""

    def __init__(self, server: Server, name: str = "", headers: dict[str, str] | None = None):
        self.server = server
        self.name = name
        self.headers = dict(headers or {})

    def request(
        self, method: str, path: str, body: object = None, status: int | None = 200, **headers: str
    ) -> Answer:
        sent = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        answer = self.server.request(
            method, f"/api/v1/{path}", json_body=body, headers=sent, status=status
        )
        if cookie := answer.headers["Set-Cookie"]:
            self.headers["Cookie"] = cookie.partition(";")[0]
        return answer

    def sign_in(self, password: str = PASSWORD, status: int = 200) -> Answer:
        return self.request("POST", "session", {"name": self.name, "password": password}, status)

    @property
    def account(self) -> Any:
        return self.request("GET", "session").json["account"]


def signed_in(server: Server, role: str = "member") -> Person:
    person = Person(server, add_account(server, role)["name"])
    person.sign_in()
    return person
