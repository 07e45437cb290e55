"""A local receiver for Apprise's json:// alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    def __init__(self):
        self.messages, self.may_answer = [], threading.Event()
        self.may_answer.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                receiver.may_answer.wait(30)
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self._server.server_port}/zqmarker"
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()

    def titles(self):
        return sorted(message["title"].removeprefix("deepseek-search-mcp: ") for message in self.messages)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()
