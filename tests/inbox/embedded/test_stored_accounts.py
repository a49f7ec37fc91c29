"""What the registry's file holds of accounts."""

import sqlite3
from contextlib import closing

from support.accounts import PASSWORD, Person, add_account, signed_in


def query(server, statement):
    with closing(sqlite3.connect(server.data / "inbox/registry.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def test_no_secret_is_stored_or_logged(serve):
    server = serve("--log-level", "debug")
    person = signed_in(server)
    link = add_account(server, password="")["link"]
    Person(server, "a password typed as a name").sign_in(status=401)
    add_account(server)
    hashes = {each for (each,) in query(server, "SELECT password_hash FROM accounts") if each}
    assert [each.startswith("$argon2id$v=19$m=19456,t=2,p=1$") for each in hashes] == [True, True]
    server.stop()
    kept = server.log.encode() + b"".join(path.read_bytes() for path in server.data.glob("inbox/*"))
    assert person.name.encode() in kept
    code = link.partition("?")[0][-64:]
    for secret in (PASSWORD, "typed as a name", person.headers["Cookie"][-64:], code):
        assert secret.encode() not in kept


def test_sign_ins_links_and_refusals_expire(serve):
    server = serve()
    person = signed_in(server)
    code = add_account(server, password="")["link"].partition("?")[0][-64:]
    for status in [401] * 5 + [429]:
        person.sign_in("wrong", status)

    def let_pass(seconds):
        for table in ("account_secrets", "sign_in_attempts"):
            query(server, f"UPDATE {table} SET expires = expires - {seconds}")

    let_pass(15 * 60)
    person.sign_in()
    let_pass(7 * 86400)
    Person(server).request("POST", "welcome", {"code": code, "password": PASSWORD}, 403)
    assert person.account
    let_pass(23 * 86400)
    assert not person.account
