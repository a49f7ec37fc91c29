"""librdkafka's mock cluster as a program. It prints its address, then answers its input's lines.

With `--admin` it has three brokers, each behind a relay that adds the two requests which the mock
lacks: creating a topic and deleting records.
"""

import ctypes
import io
import json
import socket
import struct
import sys
import threading
from contextlib import suppress
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any

from confluent_kafka import cimpl

BROKER = 1
API_VERSIONS, CREATE_TOPICS, DELETE_RECORDS = 18, 19, 21
# Each with its oldest and newest version. Later ones have another encoding.
ADDED_REQUESTS = ((CREATE_TOPICS, 2, 4), (DELETE_RECORDS, 0, 1))
TOPIC_ALREADY_EXISTS = 36

# The librdkafka in this package is newer than Debian's, whose mock delays every new group.
library = ctypes.CDLL(cimpl.__file__)


class Fields(io.BytesIO):
    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.read(struct.calcsize(f">{layout}")))

    def text(self) -> str:
        return self.read(*self.numbers("h")).decode()


def text_field(text: str) -> bytes:
    return struct.pack(">h", len(text)) + text.encode()


class Admin:
    """Its requests and answers are for one topic, and one partition of it."""

    def __init__(self, cluster: c_void_p):
        self.cluster = cluster
        self.created: dict[str, object] = {}
        self.refusal = 0, ""
        self.lock = threading.Lock()

    def create_topic(self, name: str, request: Fields) -> bytes:
        partitions, replicas, _, count = request.numbers("ihii")
        configs = {request.text(): request.text() for _ in range(count)}
        code, cause = (TOPIC_ALREADY_EXISTS, "") if name in self.created else self.refusal
        if not code:
            library.rd_kafka_mock_topic_create(self.cluster, name.encode(), partitions, replicas)
            self.created[name] = {"partitions": partitions, "replicas": replicas, **configs}
        return struct.pack(">h", code) + text_field(cause)

    def delete_records(self, name: str, request: Fields) -> bytes:
        _, partition, end = request.numbers("iiq")
        code = self.refusal[0] or library.rd_kafka_mock_partition_delete_records(
            self.cluster, name.encode(), partition, c_int64(end)
        )
        return struct.pack(">iiqh", 1, partition, end, code)

    def answer(self, request: Fields) -> bytes:
        kind, _, correlation = request.numbers("hhi")
        _client, _count, name = request.text(), request.numbers("i"), request.text()
        act = self.create_topic if kind == CREATE_TOPICS else self.delete_records
        with self.lock:
            return struct.pack(">iii", correlation, 0, 1) + text_field(name) + act(name, request)


def with_added_requests(versions: bytes) -> bytes:
    correlation, code, count = Fields(versions).numbers("ihi")
    if code:  # the client asks again, in an earlier version
        return versions
    added = b"".join(struct.pack(">hhh", *each) for each in ADDED_REQUESTS)
    return struct.pack(">ihi", correlation, 0, count + len(ADDED_REQUESTS)) + added + versions[10:]


def receive(stream: io.BufferedIOBase) -> bytes:
    return stream.read(int.from_bytes(stream.read(4), "big"))


def framed(message: bytes) -> bytes:
    return len(message).to_bytes(4, "big") + message


def start_relay(admin: Admin, address: str) -> int:
    """Returns its port."""
    host, port = address.split(":")

    class Relay(StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError), socket.create_connection((host, int(port))) as broker:
                answers = broker.makefile("rb")
                while request := receive(self.rfile):
                    [kind] = Fields(request).numbers("h")
                    if kind in (CREATE_TOPICS, DELETE_RECORDS):
                        answer = admin.answer(Fields(request))
                    else:
                        broker.sendall(framed(request))
                        answer = receive(answers)
                    if kind == API_VERSIONS:
                        answer = with_added_requests(answer)
                    self.wfile.write(framed(answer))

    server = ThreadingTCPServer((host, 0), Relay)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_address[1]


def start_cluster(brokers: int) -> c_void_p:
    for maker in ("conf_new", "new", "mock_cluster_new"):
        getattr(library, f"rd_kafka_{maker}").restype = c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = c_char_p
    settings = c_void_p(library.rd_kafka_conf_new())
    library.rd_kafka_conf_set(settings, b"log_level", b"3", None, c_size_t(0))
    host = c_void_p(library.rd_kafka_new(0, settings, None, c_size_t(0)))
    cluster = c_void_p(library.rd_kafka_mock_cluster_new(host, brokers))
    library.rd_kafka_mock_group_initial_rebalance_delay_ms(cluster, 300)
    return cluster


def obey(order: list[str], cluster: c_void_p, admin: Admin) -> object:
    match order:
        case ["down" | "up" as state]:
            getattr(library, f"rd_kafka_mock_broker_set_{state}")(cluster, BROKER)
        case ["topic", name, partitions]:
            library.rd_kafka_mock_topic_create(cluster, name.encode(), int(partitions), 1)
        case ["refuse", request, *codes]:
            array = (c_int * len(codes))(*map(int, codes))
            library.rd_kafka_mock_push_request_errors_array(
                cluster, int(request), c_size_t(len(codes)), array
            )
        case ["forbid", code, *cause]:
            admin.refusal = int(code), " ".join(cause)
        case ["created"]:
            return admin.created
        case _:
            sys.exit(f"no such order: {order}")
    return None


def main() -> None:
    has_admin = "--admin" in sys.argv
    cluster = start_cluster(3 if has_admin else 1)
    admin = Admin(cluster)
    addresses = library.rd_kafka_mock_cluster_bootstraps(cluster).decode().split(",")
    if has_admin:
        ports = [start_relay(admin, address) for address in addresses]
        for broker, port in enumerate(ports, BROKER):
            library.rd_kafka_mock_broker_set_host_port(cluster, broker, b"127.0.0.1", port)
        addresses = [f"127.0.0.1:{port}" for port in ports]
        library.rd_kafka_mock_set_controller_id(cluster, BROKER)
    print(",".join(addresses), flush=True)
    for line in sys.stdin:
        print(json.dumps(obey(line.split(), cluster, admin)), flush=True)


if __name__ == "__main__":
    main()
