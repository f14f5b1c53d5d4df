"""Headless Chromium and Firefox, driven as a user would on local files.

Both obey WebDriver's commands: Chromium through chromedriver, and Firefox through its own
Marionette, each on a free port of the loopback interface. Neither can resolve a host's name.
"""
import base64
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Optional

PATIENCE = 120  # seconds: only so that a hang ends
KEYS = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "End": "\ue010",
    "Home": "\ue011", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015",
}


def wait_for(look: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return seen


class Browser:
    process: "subprocess.Popen[bytes]"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.downloads = folder / "downloads"
        self.downloads.mkdir()

    def send(self, command: str, **arguments: Any) -> Any:
        """`command` goes by Marionette's name for it."""
        raise NotImplementedError

    def close(self) -> None:
        self.process.terminate()
        self.process.wait(PATIENCE)

    def run(self, script: str, *arguments: Any) -> Any:
        """The body of a function, whose promise is awaited if it returns one."""
        return self.send("ExecuteScript", script=script, args=arguments)

    def resize(self, width: int, height: int) -> None:
        """Sets the room that the page has."""
        frame = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("SetWindowRect", width=width + frame[0], height=height + frame[1])

    def settle(self) -> None:
        """Waits for the events that come with the next frame, such as a scroll's."""
        self.run("return new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def act(self, kind: str, actions: list[dict[str, Any]]) -> None:
        self.send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.settle()

    def press(self, *keys: str) -> None:
        self.act("key", [
            {"type": stroke, "value": KEYS.get(key, key)}
            for key in keys for stroke in ("keyDown", "keyUp")
        ])

    def point(self, *steps: Any) -> None:
        """Each step is a place in the window, "Down" or "Up"."""
        self.act("pointer", [
            {"type": f"pointer{step}", "button": 0} if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1]), "duration": 0}
            for step in steps
        ])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("TakeScreenshot", full=False))

    def print(self) -> bytes:
        return base64.b64decode(self.send("Print", background=True))


class Chromium(Browser):
    ROUTES = {
        "NewSession": ("POST", ""), "DeleteSession": ("DELETE", ""), "Navigate": ("POST", "/url"),
        "Back": ("POST", "/back"), "ExecuteScript": ("POST", "/execute/sync"),
        "SetWindowRect": ("POST", "/window/rect"), "PerformActions": ("POST", "/actions"),
        "TakeScreenshot": ("GET", "/screenshot"), "Print": ("POST", "/print"),
    }

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        log = folder / "driver.log"
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                ["chromedriver", "--port=0"], stdout=output, stderr=output
            )
        port = wait_for(lambda: re.search(r"successfully on port (\d+)\.", log.read_text()))[1]
        self.connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
        self.session = "/session"
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder / 'profile'}"]
        flags += ["--remote-debugging-pipe"]  # a port needs /etc/hosts, which a bare system lacks
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        options = {
            "binary": shutil.which("chromium"), "args": flags,
            "prefs": {"download.default_directory": str(self.downloads)},
        }
        wanted = {"alwaysMatch": {"goog:chromeOptions": options}}
        try:
            self.session += "/" + self.send("NewSession", capabilities=wanted)["sessionId"]
        except AssertionError:
            super().close()
            raise

    def send(self, command: str, **arguments: Any) -> Any:
        method, route = self.ROUTES[command]
        body = json.dumps(arguments) if method == "POST" else None
        self.connection.request(method, self.session + route, body)
        reply = self.connection.getresponse()
        value = json.load(reply)["value"]
        assert reply.status == 200, value["message"]
        return value

    def close(self) -> None:
        self.send("DeleteSession")
        super().close()


class Firefox(Browser):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        profile = folder / "profile"
        profile.mkdir()
        preferences = {
            "marionette.port": 0, "network.dns.disabled": True, "browser.download.folderList": 2,
            "network.connectivity-service.enabled": False,
            "network.captive-portal-service.enabled": False,
            "browser.download.dir": str(self.downloads),
            "browser.download.alwaysOpenPanel": False,
        }
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()
        ))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(folder)},
        )
        announced = profile / "MarionetteActivePort"
        port = wait_for(lambda: announced.exists() and announced.read_text())
        self.stream = socket.create_connection(("127.0.0.1", int(port)), PATIENCE).makefile("rwb")
        self.receive()
        self.send("NewSession")

    def receive(self) -> Any:
        """A message is its length, a colon, and JSON."""
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def send(self, command: str, **arguments: Any) -> Any:
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return result.get("value") if isinstance(result, dict) else result


def start(name: str, folder: Path) -> Optional[Browser]:
    """None if it is not installed."""
    if name == "chromium":
        return Chromium(folder) if shutil.which("chromedriver") else None
    return Firefox(folder) if shutil.which("firefox-esr") else None
