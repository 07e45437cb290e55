"""A local receiver for Apprise's json:// alerts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    def __init__(self, *answers, tls=None):
        """Each answer is a status and a body, and the last one is repeated."""
        answers, self.paths = list(answers or [(200, {})]), []
        self.messages, self.may_answer = [], threading.Event()
        self.may_answer.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                receiver.may_answer.wait(30)
                receiver.paths.append(self.path)
                status, body = answers.pop(0) if len(answers) > 1 else answers[0]
                if status:
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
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
