"""A relay on loopback between the browser and a test's own server, to cut."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self._port = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets, self._is_cut, self._fatal = [], False, None
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_cut, self._fatal = True, None
        while self._sockets:
            _end(self._sockets.pop())

    def cut_at(self, text):
        """Cut in place of passing on the next reply that holds this text: Python has acted, and no one hears."""
        self._fatal = text.encode()

    def lead_to(self, url):
        """As if the server had been restarted."""
        self._port = urlsplit(url).port
        self.cut()
        self.mend()

    def mend(self):
        self._is_cut = False

    def close(self):
        self.cut()
        _end(self._listener)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                browser, _ = self._listener.accept()
                if self._is_cut:
                    _end(browser)
                    continue
                server = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [browser, server]
                for source, sink in ((browser, server), (server, browser)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if self._fatal and self._fatal in data:
                    self.cut()
                # Uncompressed, so that the replies can be read here.
                sink.sendall(data.replace(b"permessage-deflate", b"x-uncompressed-msg"))
        _end(sink)


def _end(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
