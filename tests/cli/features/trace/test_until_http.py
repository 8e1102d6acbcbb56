"""--until http://..., for a server that binds before it is ready."""

import json
import socket
import sys

import pytest
from tracing import trace

# It has no SO_REUSEADDR, so a connection that lingers would keep its next run from starting.
SERVER = """
import http.server, os, socket, sys, time
port, early = int(sys.argv[1]), sys.argv[2]
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        is_ready = time.monotonic() > ready_at
        if early == "silent" and not is_ready: time.sleep(600)
        self.send_response(204 if is_ready or self.path == "/other" else int(early))
        self.send_header("Location", "/other")
        self.end_headers()
class Server(http.server.ThreadingHTTPServer):
    allow_reuse_address = False
    def server_bind(self): self.socket.bind(self.server_address)
server = Server(("127.0.0.1", port), Page)
ready_at = time.monotonic() + float(os.environ.get("DELAY", 0.3))
if early == "backlog": time.sleep(0.3)
server.serve_forever()
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def server(port, early):
    return (sys.executable, "-c", SERVER, port, early)


@pytest.mark.parametrize("early", [503, "backlog", "silent"])
def test_a_server_is_ready_at_its_first_good_answer(node, port, early):
    node.env["http_proxy"] = f"http://127.0.0.1:{port}/"
    until = f"http://localhost:{port}/health"
    result = trace(node, *server(port, early), flags=("--until", until, "--runs", 2))
    for sample in result.record["series"][0]["samples"]:
        assert (sample["status"], sample["ready_event"]) == ("ok", "http")
        assert sample["ready_seconds"] > 0.3
    assert result.record["settings"]["until"] == until and "Traceback" not in result.err
    assert "GET http" not in result.err and result.err.count('"GET /health') < 2 * 35


@pytest.mark.sanitize("none")
def test_a_redirect_is_not_followed_and_the_report_says_so(node, port):
    node.env["DELAY"] = "600"
    flags = ("--until", f"http://127.0.0.1:{port}/", "--timeout", "1.5s")
    result = trace(node, *server(port, 302), flags=flags, status=3)
    assert "status 302" in result.words and "GET /other" not in result.err


@pytest.mark.parametrize("target", ["/health?t=qz7secretx", "/qz7secretx/ready"])
def test_a_secret_in_the_url_is_in_no_record_or_report(node, port, target):
    program = SERVER.replace("is_ready = ", "print(self.path, file=sys.stderr); os._exit(1); _ = ")
    until = f"http://127.0.0.1:{port}{target}"
    command = (sys.executable, "-c", program, port, 503)
    result = node.run("doctor", "--until", until, "-o", "d.json", "--", *command, status=3)
    saved = (node.directory / "d.json").read_text()
    assert "qz7secretx" not in result.out + result.err + saved
    assert json.loads(saved)["settings"]["until"].endswith("(withheld)")


def test_a_server_that_was_there_before_gets_no_request(node):
    with socket.create_server(("127.0.0.1", 0)) as other:
        until = f"http://127.0.0.1:{other.getsockname()[1]}/"
        assert "already" in node.run("trace", "--until", until, "--", "true", status=2).err
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_server_that_another_starts_meanwhile_gets_no_request(node, port):
    flags = ("--until", f"http://127.0.0.1:{port}/", "--timeout", "1s", "-o", "t.json")
    with node.start("trace", *flags, "--", "sh", "-c", "echo up; exec sleep 60") as process:
        process.stdout.readline()
        with socket.create_server(("127.0.0.1", port)) as other:
            assert process.wait() == 3
            other.setblocking(False)
            with pytest.raises(BlockingIOError):
                other.accept()
    assert "that it did not start" in (node.directory / "t.json").read_text()
