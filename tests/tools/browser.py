"""usage: browser.py FILE STEP...

Opens FILE in headless Chromium, through ChromeDriver on loopback, and takes the steps in turn:
    click:LABEL  hover:LABEL   the first box of a flame graph with that label
    press:ID                   the element with that ID
    type:KEYS                  as from the keyboard; ESC is that key
    dark                       prefer a dark scheme
    print:EXPRESSION           its value, as JSON
    shot:PATH                  a screenshot
It fails if the page has logged an error, or asked for another file.
"""

import base64
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import urllib.request

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1280,900", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/session"
        options = {"binary": shutil.which("chromium"), "args": FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)}
        session = self.send("", {"capabilities": {"alwaysMatch": {"goog:chromeOptions": options}}})
        self.url += "/" + session["sessionId"]

    def send(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return json.load(opener.open(urllib.request.Request(self.url + path, data, method=method)))["value"]
        except urllib.error.HTTPError as error:
            sys.exit(json.load(error)["value"]["message"])

    def value(self, expression, *arguments):
        return self.send("/execute/sync", {"script": f"return {expression}", "args": arguments})

    def point(self, element, clicks):
        x, y = self.value("(box => [box.x + box.width / 2, box.y + box.height / 2])(arguments[0].getBoundingClientRect())", element)
        actions = [{"type": "pointerMove", "x": int(x), "y": int(y)}]
        actions += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp") if clicks]
        self.send("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]})

    def take(self, step):
        verb, _, argument = step.partition(":")
        if verb in ("click", "hover"):
            box = "[...document.querySelectorAll('#boxes text')].find(text => text.textContent === arguments[0]).previousSibling"
            self.point(self.value(box, argument), verb == "click")
        elif verb == "press":
            self.point(self.value("document.getElementById(arguments[0])", argument), True)
        elif verb == "type":
            keys = [{"type": kind, "value": key} for key in argument.replace("ESC", "\ue00c") for kind in ("keyDown", "keyUp")]
            self.send("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": keys}]})
        elif verb == "dark":
            features = [{"name": "prefers-color-scheme", "value": "dark"}]
            self.send("/goog/cdp/execute", {"cmd": "Emulation.setEmulatedMedia", "params": {"features": features}})
        elif verb == "print":
            print(json.dumps(self.value(argument), ensure_ascii=False))
        elif verb == "shot":
            pathlib.Path(argument).write_bytes(base64.b64decode(self.send("/screenshot")))
        else:
            sys.exit(f"no such step: {step}")


def main():
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            port = next(match for line in driver.stdout if (match := re.search(r"successfully on port (\d+)", line)))[1]
            browser = Browser(port)
            try:
                browser.send("/url", {"url": pathlib.Path(sys.argv[1]).resolve().as_uri()})
                for step in sys.argv[2:]:
                    browser.take(step)
                problems = browser.send("/se/log", {"type": "browser"})
                problems += browser.value("performance.getEntriesByType('resource').map(entry => entry.name)")
            finally:
                browser.send("", method="DELETE")
        finally:
            driver.terminate()
    sys.exit(str(problems) if problems else 0)


main()
