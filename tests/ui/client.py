"""A person without a browser: the page's own HTTP calls, and Socket.IO spoken over a real WebSocket."""

import json
import threading
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from uuid import uuid4

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.ui.running import PASSWORD

WAIT_SECONDS = 120


class RefusedError(Exception):
    """The server did not let the socket in."""


class Person:
    """Signs in by name, or as the local user."""

    def __init__(self, app, name=None, password=PASSWORD):
        self.http = httpx.Client(base_url=app.url, timeout=WAIT_SECONDS, trust_env=False)
        path, form = ("/login", {"username": name, "password": password}) if name else ("/auth/header", None)
        self.http.post(path, data=form).raise_for_status()

    def threads(self, **filters):
        listing = self.http.post("/project/threads", json={"pagination": {"first": 100}, "filter": filters})
        return listing.raise_for_status().json()["data"]

    def thread(self, thread_id):
        return self.http.get(f"/project/thread/{thread_id}").raise_for_status().json()

    def delete(self, thread_id):
        return self.http.request("DELETE", "/project/thread", json={"threadId": thread_id})

    def open(self, kb="", origin=None, **hello):
        return Tab(self.http, {"sessionId": str(uuid4()), "clientType": "webapp", "chatProfile": kb, **hello}, origin)


class Tab:
    def __init__(self, http, hello, origin):
        self.session_id = hello["sessionId"]
        self.thread_id = hello.get("threadId")
        self._http = http
        self._events = SimpleQueue()
        self._closing = ExitStack()
        connecting = connect(
            f"ws://{http.base_url.netloc.decode()}/ws/socket.io/?EIO=4&transport=websocket",
            additional_headers={"Cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items())},
            origin=origin,
            proxy=None,
            open_timeout=WAIT_SECONDS,
            ping_interval=None,
            max_size=None,
        )
        self._socket = self._closing.enter_context(connecting)
        self._socket.recv(WAIT_SECONDS)
        self._socket.send("40" + json.dumps(hello))
        if not (welcome := self._socket.recv(WAIT_SECONDS)).startswith("40"):
            self._closing.close()
            raise RefusedError(welcome)
        threading.Thread(target=self._listen, daemon=True).start()
        self.emit("connection_successful")
        self.wait_for("resume_thread", "resume_thread_error") if self.thread_id else self.wait_for("clear_call_fn")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ConnectionClosed):
            self.emit("clear_session")
        self._closing.close()

    def emit(self, event, *arguments):
        self._socket.send("42" + json.dumps([event, *arguments]))

    def wait_for(self, *names):
        """The data of the next event with one of these names."""
        while True:
            name, *data = self._events.get(timeout=WAIT_SECONDS)
            if name in names:
                return data[0] if data else None
            if name == "closed":
                raise ConnectionError("The server closed the socket.")

    def upload(self, name, data, media_type="text/plain"):
        files = {"file": (name, data, media_type)}
        return self._http.post("/project/file", params={"session_id": self.session_id}, files=files)

    def send(self, text, files=(), request=None):
        message = {"id": str(uuid4()), "output": text, "metadata": {"request": request} if request else {}}
        references = [self.upload(*file).raise_for_status().json() for file in files]
        self.emit("client_message", {"message": message, "fileReferences": references})

    def reply(self):
        while (message := self.wait_for("new_message"))["type"] != "assistant_message":
            pass
        self.thread_id = message["threadId"]
        return message

    def say(self, text, files=(), request=None):
        self.send(text, files, request)
        return self.reply()

    def value(self, question):
        """The value in the answer to a question."""
        reply = self.say(question)
        assert "answer" in reply["metadata"], reply["output"]
        return reply["metadata"]["answer"]["value"]

    def call(self, event, payload):
        self._socket.send("421" + json.dumps([event, payload]))
        return self.wait_for("acknowledged")

    def _listen(self):
        with suppress(ConnectionClosed):
            for packet in self._socket:
                if packet == "2":
                    self._socket.send("3")
                elif packet.startswith("42"):
                    self._events.put(json.loads(packet[2:]))
                elif packet.startswith("431"):
                    self._events.put(["acknowledged", *json.loads(packet[3:])])
        self._events.put(["closed"])
