"""A real proxy on loopback, which speaks HTTP, HTTP over TLS, or SOCKS5."""

import base64
import contextlib
import select
import socket
import socketserver
import threading


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0  # so that reading a head takes nothing that is to be relayed

    def handle(self):
        with contextlib.suppress(OSError):
            greet = self.socks if self.server.scheme == "socks5" else self.http
            if (first := greet()) is not None:
                self.relay(first)

    def http(self):
        """Gives what to pass on to the site, or None to turn the client away."""
        head = []
        while line := self.rfile.readline().strip():
            head.append(line)
        if not head:
            return None
        method, target, _ = head[0].split()
        logins = [line for line in head if line.startswith(b"Proxy-Authorization: Basic ")]
        login = base64.b64decode(logins[0].split()[-1]) if logins else None
        if login != self.server.login:
            return self.refuse(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
        if self.server.refuses:
            return self.refuse(b"HTTP/1.1 403 Not there\r\nContent-Length: 0\r\n\r\n")
        self.server.asked.append(target.decode())
        if method == b"CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            return b""
        return b"".join(line + b"\r\n" for line in [*head, b""] if line not in logins)

    def socks(self):
        """RFC 1928 and RFC 1929, for a site given by name."""
        method = b"\2" if self.server.login else b"\0"
        if method not in self.field(skip=1):
            return self.refuse(b"\5\xff")
        self.wfile.write(b"\5" + method)
        if self.server.login:
            if self.field(skip=1) + b":" + self.field() != self.server.login:
                return self.refuse(b"\1\1")
            self.wfile.write(b"\1\0")
        target = f"{self.field(skip=4).decode()}:{int.from_bytes(self.rfile.read(2))}"
        if self.server.refuses:
            return self.refuse(b"\5\2\0\1" + bytes(6))
        self.server.asked.append(target)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        return b""

    def field(self, skip=0):
        return self.rfile.read(self.rfile.read(skip + 1)[-1])

    def refuse(self, reply):
        self.wfile.write(reply)

    def relay(self, first):
        with socket.create_connection(("127.0.0.1", self.server.site.port)) as site:
            site.sendall(first)
            other = {site: self.request, self.request: site}
            while data := (ready := select.select(other, [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    """It leads only to `site`. `asked` has the first target of each connection let through."""

    daemon_threads = True

    def __init__(self, scheme, site, tls, *, login=None, refuses=False):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scheme, self.site, self.refuses, self.asked = scheme, site, refuses, []
        self.login, self.port = login and login.encode(), self.server_address[1]
        if scheme == "https":
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.shutdown()
        self.server_close()
