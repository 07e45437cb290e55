"""One worker's app in a thread of the test's own process, with no gunicorn."""

import socket
import threading

import uvicorn

from deepseek_search_mcp.app import App
from deepseek_search_mcp.config.settings import Settings
from deepseek_search_mcp.observability.log import Log

from .service import Service
from .waiting import wait_for


class InProcessService(Service):
    """Proxy variables, certificates and metrics belong to a process, so their tests need the real server.

    All that one test starts share a folder, as the workers of one server do.
    """

    def _start(self, host, flags):
        settings = Settings.load(self.env)
        self._log_file = (self.folder / "log").open("w", buffering=1)
        app = App(settings, Log(settings.log, self._log_file), self.folder.parent)
        options = {"lifespan": "on", "ws": "none", "log_config": None, "access_log": False, "timeout_keep_alive": 75}
        self._server = uvicorn.Server(uvicorn.Config(app, **options))
        self._thread = threading.Thread(target=self._server.run, args=([socket.create_server((host, self.port))],))
        self._thread.start()
        wait_for(lambda: self._server.started or not self._thread.is_alive())
        assert self._server.started, self.log

    def _stop(self):
        self._server.should_exit = True
        self._thread.join()
        self._log_file.close()
