"""A platform of the tests' own, on loopback, that can be made to fail as real ones do."""

import email
import json
import threading
import time
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    method: str
    path: str
    fields: dict
    files: dict
    headers: dict


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


class Server:
    """`answer` gives the replies. `fail` spoils some of them."""

    def __init__(self):
        self.requests, self._faults = [], []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.platform = self
        self.address = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def fail(self, words, how, times=1):
        """The next requests that hold these words get this Reply, or are "cut" or "slow".

        A request that is cut takes effect, and only its answer is lost.
        """
        self._faults += [(words, how)] * times

    def reply_to(self, request):
        self.requests.append(request)
        fault = next((each for each in self._faults if each[0] in repr(request[:3])), None)
        if fault is None:
            return self.answer(request)
        self._faults.remove(fault)
        if fault[1] == "cut":
            self.answer(request)
        elif fault[1] == "slow":
            time.sleep(1.5)
        return fault[1] if isinstance(fault[1], Reply) else Reply(None, status=0)

    def answer(self, request):
        return Reply(b"", 404)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, kind = urlsplit(self.path), self.headers.get("Content-Type", "")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fields, files = dict(parse_qsl(url.query)), {}
        if kind.startswith("multipart/"):
            whole = f"Content-Type: {kind}\r\n\r\n".encode() + body
            for part in email.message_from_bytes(whole, policy=HTTP).iter_parts():
                data = part.get_payload(decode=True)
                if name := part.get_filename():
                    files[name] = data
                else:
                    fields[part.get_param("name", header="content-disposition")] = data.decode()
        else:
            fields |= parse_qsl(body.decode(), keep_blank_values=True)
        request = Request(self.command, url.path, fields, files, dict(self.headers))
        reply = self.server.platform.reply_to(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.status:
            data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in [("Content-Length", len(data)), *reply.headers]:
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
