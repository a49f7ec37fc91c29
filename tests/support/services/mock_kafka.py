"""librdkafka's mock cluster as a program. It prints its address, then obeys its input's lines."""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p

from confluent_kafka import cimpl

BROKER = 1
PRODUCE_REQUEST = 0


def main() -> None:
    # The librdkafka in this package is newer than Debian's, whose mock delays every new group.
    library = ctypes.CDLL(cimpl.__file__)
    for maker in ("conf_new", "new", "mock_cluster_new"):
        getattr(library, f"rd_kafka_{maker}").restype = c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = c_char_p

    settings = c_void_p(library.rd_kafka_conf_new())
    library.rd_kafka_conf_set(settings, b"log_level", b"3", None, c_size_t(0))
    host = c_void_p(library.rd_kafka_new(0, settings, None, c_size_t(0)))
    cluster = c_void_p(library.rd_kafka_mock_cluster_new(host, 1))
    library.rd_kafka_mock_group_initial_rebalance_delay_ms(cluster, 300)
    print(library.rd_kafka_mock_cluster_bootstraps(cluster).decode(), flush=True)

    for line in sys.stdin:
        match line.split():
            case ["down" | "up" as state]:
                getattr(library, f"rd_kafka_mock_broker_set_{state}")(cluster, BROKER)
            case ["topic", name, partitions]:
                library.rd_kafka_mock_topic_create(cluster, name.encode(), int(partitions), 1)
            case ["refuse", code]:
                codes = ctypes.byref(c_int(int(code)))
                library.rd_kafka_mock_push_request_errors_array(
                    cluster, PRODUCE_REQUEST, c_size_t(1), codes
                )
            case _:
                sys.exit(f"no such order: {line}")
        print("done", flush=True)


if __name__ == "__main__":
    main()
