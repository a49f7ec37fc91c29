"""Answers that Amazon's S3 or a proxy may give, and SeaweedFS does not."""

import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest

from support.server import Server, eventually

LAST_PAGE = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
SYMBOLS = f"MODULE Linux x86_64 {'5F' * 16}0 shop\nPUBLIC 10 0 main\n".encode()
LARGE_SYMBOLS = SYMBOLS + (b"INFO " + b"x" * 1018 + b"\n") * (17 << 10)


def refusal(code):
    return f"<Error><Code>{code}</Code></Error>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        usual = 200, LAST_PAGE if "list-type" in query else ""
        status, body = self.server.answer(self.command, url.path, query) or usual
        self.send_response(status)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_PUT = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def node(faultline, tmp_path, backends):
    """Starts a server whose bucket is a function. That gives None for a plain success."""
    with ExitStack() as stack:

        def start(answer):
            bucket = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            bucket.answer = answer
            threading.Thread(target=bucket.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(bucket.shutdown)
            config = backends.postgres.settings(f"test{uuid4().hex}") | {
                "s3.endpoint": f"http://127.0.0.1:{bucket.server_port}",
                "s3.bucket": "b",
            }
            return stack.enter_context(Server(faultline, tmp_path / "data", config=config))

        yield start


def upload(server, contents, status):
    return server.post("/api/v1/symbols?name=a", contents, token=server.token, status=status).json


def test_listing_goes_on_after_an_empty_page(node):
    expired, deleted = "uploads/v1/chunks/old", []
    pages = {
        None: "<IsTruncated>true</IsTruncated><NextContinuationToken>a+/=</NextContinuationToken>",
        "a+/=": f"<Contents><Key>{expired}</Key><Size>1</Size>"
        "<LastModified>2020-01-01T00:00:00.000Z</LastModified></Contents>",
    }

    def answer(method, path, query):
        if method == "DELETE":
            deleted.append(path)
        if query.get("prefix") != "uploads/v1/chunks/":
            return None
        return 200, f"<ListBucketResult>{pages[query.get('continuation-token')]}</ListBucketResult>"

    node(answer)
    eventually(lambda: deleted == [f"/b/{expired}"])


@pytest.mark.parametrize(
    ("joined", "told"), [("\n  ", "no result"), ("\n" + refusal("InternalError"), "InternalError")]
)
def test_parts_that_were_not_joined_are_not_confirmed_despite_a_200(node, joined, told):
    aborted = []

    def answer(method, _, query):
        if method == "DELETE":
            aborted.append(query["uploadId"])
        if method != "POST":
            return None
        return 200, "<R><UploadId>7</UploadId></R>" if "uploads" in query else joined

    assert told in upload(node(answer), LARGE_SYMBOLS, 503)["detail"]
    assert aborted == ["7"]


@pytest.mark.parametrize(("body", "failures"), [(refusal("NoSuchKey"), 0), ("<html/>", 1)])
def test_only_the_buckets_own_404_means_that_an_object_is_missing(node, body, failures):
    server = node(lambda _, path, __: (404, body) if "/uploads/" in path else None)
    order = {"5f" * 20: {"name": "a", "chunks": ["5f" * 20]}}
    path = "/api/0/projects/acme/shop/files/difs/assemble/"
    server.post(path, json_body=order, token=server.token)
    assert min(server.metrics()["faultline_shared_failures_total"], 1) == failures


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [(301, "PermanentRedirect", "another region"), (403, "AccessDenied", "must allow")],
)
def test_refusals_are_explained(node, status, code, advice):
    server = node(lambda *_: (status, refusal(code)))
    assert advice in upload(server, SYMBOLS, 503)["detail"]
    server.wait_for_log("the uploads in the bucket cannot be listed")
