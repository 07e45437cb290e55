"""Real nginx on the shipped files, unedited but for addresses and folders."""

import re
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

import trustme

from .programs import AS_ORDINARY_USER, ROOT, from_conda, program
from .waiting import free_port, listening, wait_for

# A site that was there first, with settings that the drop-in must not inherit.
HOST = """
daemon off;
pid nginx.pid;
error_log logs/error.log info;
events { worker_connections 4096; }
http {
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
    access_log logs/access.log;
    include deepseek-http.conf;
    server {
        listen 127.0.0.1:PORT ssl;
        listen 127.0.0.1:PLAIN;
        ssl_certificate cert.pem;
        ssl_certificate_key cert.pem;
        client_max_body_size 1m;
        proxy_intercept_errors on;
        proxy_next_upstream error timeout non_idempotent;
        error_page 401 404 502 504 /sorry;
        location / { return 200 "the site"; }
        location = /sorry { return 200 "sorry"; }
        include deepseek-location.conf;
        EXTRA
    }
}
"""


class Nginx:
    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="dsm-nginx-"))
        for folder in (self.folder, self.folder / "logs", self.folder / "sbin", self.folder / "lib"):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o777)

    @classmethod
    def host(cls, *upstream_ports, extra="", read_timeout=60):
        """Debian's nginx with the drop-in, over TLS at `url` and without at `plain_url`."""
        self, authority, plain = cls(), trustme.CA(), free_port()
        authority.issue_cert("localhost", "127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            self.folder / "cert.pem"
        )
        authority.cert_pem.write_to_path(ca_file := self.folder / "ca.pem")
        self.ca_file, self.tls = str(ca_file), ssl.create_default_context(cafile=ca_file)
        self.origin = f"https://127.0.0.1:{self.port}"
        self.url, self.plain_url = f"{self.origin}/deepseek", f"http://127.0.0.1:{plain}/deepseek"
        text = HOST.replace("PORT", str(self.port)).replace("PLAIN", str(plain)).replace("EXTRA", extra)
        (self.folder / "host.conf").write_text(text)
        line = re.search(r"server 127.0.0.1:18082.*", (ROOT / "nginx/deepseek-http.conf").read_text())[0]
        lines = "".join(line.replace("18082", str(port)) for port in upstream_ports)
        return self._start(
            program("nginx"), "host.conf", {line: lines, "read_timeout 60s": f"read_timeout {read_timeout}s"}
        )

    @classmethod
    def stack(cls, app_port, dns_port, config="stack.conf"):
        """conda-forge's nginx, copied to where an ordinary user can run it."""
        self, binary = cls(), from_conda("new/sbin/nginx")
        for library in re.findall(r"=> (\S*/conda/\S+)", subprocess.check_output(["ldd", binary], text=True)):
            shutil.copy(library, self.folder / "lib")
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/deepseek"
        addresses = {
            "listen 8080": f"listen 127.0.0.1:{self.port}",
            "127.0.0.1:8081": f"127.0.0.1:{free_port()}",
            "127.0.0.11": f"127.0.0.1:{dns_port}",
            "standby:8080": f"standby:{app_port}",
            "app:8080": f"app:{app_port}",
        }
        return self._start(shutil.copy(binary, self.folder / "sbin"), config, addresses)

    def _start(self, binary, config, addresses):
        for source in (ROOT / "nginx").iterdir():
            text = source.read_text()
            for old, new in ({"/tmp/": f"{self.folder}/", "/var/log/nginx": f"{self.folder}/logs"} | addresses).items():
                text = text.replace(old, new)
            (self.folder / source.name).write_text(text)
        with open(self.folder / "logs/stderr", "w") as log:
            command = [binary, "-e", "stderr", "-p", self.folder, "-c", self.folder / config]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **AS_ORDINARY_USER)
        wait_for(lambda: self.process.poll() is not None or listening(self.port))
        assert self.process.poll() is None, self.logs
        return self

    @property
    def logs(self):
        return "".join(path.read_text() for path in (self.folder / "logs").iterdir())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.folder)
