"""Readiness, and the chores that one node does for all."""

from support.builder import SHOP_C
from support.inbox import Inbox, named_crash, native_crash
from support.server import eventually

REVISIONS = "faultline_inbox_revisions_total"


def readiness(nodes):
    return [node.get("/ready", status=None).status == 200 for node in nodes]


def test_a_node_is_ready_while_it_has_what_its_role_needs(cluster, backends):
    servers = cluster()
    nodes = [servers.ingest[0], servers.workers[0], servers.web]
    for service, expected in (
        (backends.kafka, [False, False, True]),
        (backends.clickhouse, [True, False, False]),
        (backends.postgres, [True, False, False]),
    ):
        eventually(lambda: all(readiness(nodes)))
        service.kill()
        try:
            eventually(lambda expected=expected: readiness(nodes) == expected)
        finally:
            service.start()
    eventually(lambda: all(readiness(servers.nodes)))
    inbox = Inbox(servers)
    inbox.send(named_crash("pay"))
    assert inbox.counts() == [("pay", 1)]


def test_one_worker_applies_late_symbols_and_another_takes_over(cluster, builder):
    servers = cluster()
    inbox = Inbox(servers)
    first, second = builder.macho(SHOP_C), builder.macho(SHOP_C, flags=["-O0"])
    inbox.send(native_crash(first, "main"), native_crash(second, "main"))

    inbox.upload(first)
    eventually(lambda: servers.metrics()[REVISIONS])
    [leader] = [worker for worker in servers.workers if worker.metrics()[REVISIONS]]
    leader.kill()
    inbox.upload(second)
    assert inbox.counts() == [("main", 2)]
