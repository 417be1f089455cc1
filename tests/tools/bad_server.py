#!/usr/bin/env python3
"""A debuginfod server on loopback that misbehaves. Prints its port.

usage: bad_server.py silent | serve FILE | slow FILE | silent-for PREFIX... | distant FOLDER

silent-for is silent for build IDs with those prefixes, and serves N.debug for any other that starts with N.
distant serves FOLDER/ID.debuginfo and FOLDER/ID.executable after 0.2 s, and logs each request to
FOLDER/log, after the number that are then under way.
"""

import http.server
import sys
import time
from pathlib import Path


under_way = []


class Handler(http.server.BaseHTTPRequestHandler):
    def serve_from_afar(self, file):
        under_way.append(file)
        with (file.parent / "log").open("a") as log:
            log.write(f"{len(under_way)} {file.name}\n")
        time.sleep(0.2)
        under_way.remove(file)
        if not file.exists():
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(file.stat().st_size))
        self.end_headers()
        self.wfile.write(file.read_bytes())

    def do_GET(self):
        build_id, kind = self.path.split("/")[2:4]
        if sys.argv[1] == "distant":
            return self.serve_from_afar(Path(sys.argv[2], f"{build_id}.{kind}"))
        if sys.argv[1] == "silent" or (sys.argv[1] == "silent-for" and build_id.startswith(tuple(sys.argv[2:]))):
            time.sleep(60)
            return
        body = Path(f"{int(build_id[:2])}.debug" if sys.argv[1] == "silent-for" else sys.argv[2]).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        for half in body[:1000], body[1000:]:
            self.wfile.write(half)
            time.sleep(1.2 if sys.argv[1] == "slow" else 0)

    def log_message(self, *_):
        pass


http.server.ThreadingHTTPServer.request_queue_size = 64
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
