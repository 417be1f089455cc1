#!/usr/bin/env python3
"""A debuginfod server on loopback that misbehaves. Prints its port.

usage: bad_server.py silent | serve FILE | slow FILE | silent-for PREFIX...

The last is silent for build IDs with those prefixes, and serves N.debug for any other that starts with N.
"""

import http.server
import sys
import time
from pathlib import Path


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        build_id = self.path.split("/")[2]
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


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
