"""A load balancer on loopback. A connection's first request decides where all of it goes."""

import re
import select
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

CHUNK = 1 << 18


def _relay(client: socket.socket, node: socket.socket) -> None:
    """Until the node hangs up."""
    sources = [client, node]
    while True:
        for source in select.select(sources, [], [])[0]:
            data = source.recv(CHUNK)
            if data:
                (node if source is client else client).sendall(data)
            elif source is node:
                return
            else:
                sources.remove(client)
                node.shutdown(socket.SHUT_WR)


class _Connection(BaseRequestHandler):
    server: "Front"

    def handle(self) -> None:
        with suppress(OSError):
            opening = self.request.recv(CHUNK)
            line = re.match(rb"\S+ (\S+)", opening)
            if line and (node := self._connect(line[1].decode("latin-1"))):
                with node:
                    for each in (self.request, node):
                        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    node.sendall(opening)
                    _relay(self.request, node)

    def _connect(self, path: str) -> socket.socket | None:
        for port in self.server.ports_for(path):
            with suppress(ConnectionError):
                return socket.create_connection(("127.0.0.1", port))
        return None


class Front(ThreadingTCPServer):
    """`ports_for(path)` gives the nodes to try, in order. With none, the client is hung up on."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, ports_for: Callable[[str], Iterable[int]]):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.ports_for = ports_for
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
