#!/usr/bin/env python3
"""A debuginfod server on loopback that gives one answer to everything. Prints its port.

usage: bad_server.py silent | serve FILE | slow FILE
"""

import http.server
import sys
import time
from pathlib import Path


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if sys.argv[1] == "silent":
            time.sleep(60)
            return
        body = Path(sys.argv[2]).read_bytes()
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
