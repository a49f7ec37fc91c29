"""Two replicas of ClickHouse on loopback, with the ZooKeeper that they need."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.command import HANG_SECONDS
from support.ports import free_port
from support.server import eventually
from support.services.clickhouse import ClickHouse
from support.tools import missing, tool

CLUSTER = "pair"
JARS = Path("/usr/share/java")
MEMBER = "<replica><host>127.0.0.1</host><port>{}</port></replica>"
REPLICA = """
  <tcp_port>{port}</tcp_port>
  <interserver_http_host>127.0.0.1</interserver_http_host>
  <interserver_http_port>{exchange_port}</interserver_http_port>
  <macros><replica>r{port}</replica></macros>
  <zookeeper><node><host>127.0.0.1</host><port>{keeper_port}</port></node></zookeeper>
  <distributed_ddl><path>/clickhouse/ddl</path></distributed_ddl>
  <remote_servers><{cluster}><shard>{members}</shard></{cluster}></remote_servers>
"""


def _is_serving(port: int) -> bool:
    """ZooKeeper listens before it serves, and ClickHouse 18 does not survive meeting it then."""
    try:
        with socket.create_connection(("127.0.0.1", port), HANG_SECONDS) as connection:
            connection.sendall(b"srvr")
            return connection.recv(1024).startswith(b"Zookeeper version")
    except ConnectionError:
        return False


@contextmanager
def zookeeper(folder: Path) -> Iterator[int]:
    """Gives its port."""
    if not (JARS / "zookeeper.jar").exists():
        missing("ZooKeeper is not installed")
    port = free_port()
    config, log = folder / "zoo.cfg", folder / "zookeeper.log"
    lines = [f"dataDir={folder}/zookeeper", f"clientPort={port}", "clientPortAddress=127.0.0.1"]
    config.write_text("\n".join([*lines, "admin.enableServer=false", "forceSync=no"]))
    jars = ["zookeeper", "slf4j-simple", "metrics-core", "snappy-java"]
    command = [tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]
    command += [":".join(f"{JARS}/{jar}.jar" for jar in jars)]
    command += ["org.apache.zookeeper.server.ZooKeeperServerMain", str(config)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as java:
        try:
            eventually(lambda: java.poll() is not None or _is_serving(port))
            assert java.poll() is None, log.read_text()
            yield port
        finally:
            java.kill()


@contextmanager
def replicas(folder: Path) -> Iterator[list[ClickHouse]]:
    """The members of the cluster that CLUSTER names."""
    ports = [free_port(), free_port()]
    members = "".join(map(MEMBER.format, ports))
    with zookeeper(folder) as keeper_port, ExitStack() as stack:
        shared = {"keeper_port": keeper_port, "cluster": CLUSTER, "members": members}
        configs = [REPLICA.format(port=port, exchange_port=free_port(), **shared) for port in ports]
        yield [
            stack.enter_context(ClickHouse(folder / f"replica-{number}", config))
            for number, config in enumerate(configs)
        ]
