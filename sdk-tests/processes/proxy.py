"""Stands between a client and the tests' Postgres, and cuts the line at a commit."""

import socket
import threading
from contextlib import suppress
from select import select
from urllib.parse import urlsplit


class Proxy:
    def __init__(self, url):
        self._server = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._server[1]}/", f":{self._listener.getsockname()[1]}/")
        # For each coming commit: whether it reaches the server, and what happens meanwhile.
        self.cuts = []
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[client], daemon=True).start()

    def _carry(self, client):
        with client, socket.create_connection(self._server) as server, suppress(OSError):
            while True:
                [source, *_], _, _ = select([client, server], [], [])
                data = source.recv(1 << 20)
                if not data:
                    return None
                if source is client and b"COMMIT\0" in data and self.cuts:
                    return self._cut(server, data)
                (server if source is client else client).sendall(data)

    def _cut(self, server, commit):
        arrives, meanwhile = self.cuts.pop(0)
        if arrives:
            server.sendall(commit)
            while b"COMMIT\0" not in server.recv(1 << 20):
                pass
        server.shutdown(socket.SHUT_RDWR)
        meanwhile()
