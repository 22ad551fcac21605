"""A chat.completions server on loopback that answers as a script tells it, for tests and benchmarks.

    with ScriptedJudge(lambda request: request.answer(score=2) if request.audio else None) as judge:
        ...  # --model any --base-url judge.url
        judge.requests[0].frame_times

A script returns None for the usual valid answer, a dict for that answer as JSON, a str for that message
text, or a `Reply` for any status, headers and body. It runs in a thread of its own for each connection.
"""

import base64
import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GATE_ITEMS = ("recognizable", "physics", "continuity", "picture", "sound", "sync")
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 0}}


@dataclass
class Reply:
    body: object  # bytes and str go as they are, anything else as JSON; None hangs up without a word
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, *, finish_reason="stop", usage=USAGE, **message):
    """A reply whose message is `content`: text, None, or a dict to send as JSON."""
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": text, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Reply({"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage})


def stream(content, *, finish_reason="stop", usage=USAGE):
    """The same in chunks, the last of which has usage and no choices."""
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choices = [{"delta": {"content": text[start : start + 40]}} for start in range(0, len(text), 40)]
    choices.append({"delta": {}, "finish_reason": finish_reason})
    chunks = [{"choices": [{"index": 0, **choice}]} for choice in choices] + [{"choices": [], "usage": usage}]
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return Reply(events, headers={"Content-Type": "text/event-stream"})


def error(status, message="scripted failure", *, headers=None, **fields):
    """An error in OpenAI's form. `fields` are its code, type and param."""
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


@dataclass
class Request:
    body: dict
    headers: dict  # names in lower case
    number: int  # from 0, in order of arrival
    started: float  # time.monotonic()
    finished: float | None = None
    path: str = ""  # with its query

    @property
    def model(self):
        return self.body["model"]

    @property
    def parts(self):
        """The parts of every message, in order."""
        contents = [message["content"] for message in self.body["messages"]]
        lists = [[{"type": "text", "text": c}] if isinstance(c, str) else c for c in contents]
        return [part for parts in lists for part in parts]

    @property
    def texts(self):
        return [part["text"] for part in self.parts if part["type"] == "text"]

    @property
    def text(self):
        """All that the model reads."""
        return "\n".join(self.texts)

    @property
    def system(self):
        return self.texts[0]

    @property
    def question(self):
        """The last text, which follows the pictures and the sound."""
        return self.texts[-1]

    @property
    def frame_times(self):
        parts = self.parts
        labels = [parts[n - 1].get("text", "") for n, part in enumerate(parts) if part["type"] == "image_url"]
        return [float(match[1]) for label in labels if (match := re.match(r"t=(\d+\.\d{3})s", label))]

    @property
    def images(self):
        """The JPEG of each picture, reference photos included."""
        return [_decoded(part["image_url"]["url"]) for part in self.parts if part["type"] == "image_url"]

    @property
    def audio(self):
        """The WAV that was sent, or None."""
        sounds = [part["input_audio"]["data"] for part in self.parts if part["type"] == "input_audio"]
        return _decoded(sounds[0]) if sounds else None

    @property
    def audio_span(self):
        match = re.search(r"^Audio from (\d+\.\d{3})s to (\d+\.\d{3})s", self.text, re.MULTILINE)
        return (float(match[1]), float(match[2])) if match else None

    @property
    def measured_times(self):
        """When each event that the question lists begins."""
        return [float(time) for time in re.findall(r'"(?:time|start)": ?([\d.]+)', self.question)]

    @property
    def kind(self):
        """The name of its schema: dimension, dimensions, gate or reading."""
        if schema := self.body.get("response_format", {}).get("json_schema"):
            return schema["name"]
        keys = {'{"expectations"': "reading", '{"dimensions"': "dimensions", '"items"': "gate"}
        return next((kind for key, kind in keys.items() if key in self.question), "dimension")

    @property
    def is_gate(self):
        return self.kind == "gate"

    @property
    def dimensions(self):
        """The ids of the dimensions that it asks."""
        return re.findall(r"^(?:Dimension|评估维度) ([\w-]+)", self.question, re.MULTILINE)

    def answer(self, score=4, *, time=None, failed=(), **fields):
        """A valid answer. A dimension's cites `time`, else one that was sent; the gate's fails `failed`.

        `score` may be a function of a dimension's id.
        """
        if self.kind == "reading":
            return {"expectations": fields.get("expectations")}
        if self.is_gate:
            items = [{"item": item, "passed": item not in failed, "note": "Looked."} for item in GATE_ITEMS]
            return {"analysis": "Scripted.", "items": items, **fields}
        times = [time] if time is not None else self.frame_times or self.audio_span or self.measured_times
        evidence = [{"time": times[0], "note": "Seen here."}] if times else []
        answer = {"analysis": "Scripted.", "evidence": evidence, "score": score, "na_reason": None, **fields}
        parts = {key: answer | {"score": score(key) if callable(score) else score} for key in self.dimensions}
        return {"dimensions": parts} if self.kind == "dimensions" else next(iter(parts.values()), answer)


def _decoded(data):
    return base64.b64decode(data.rpartition(",")[2])


class ScriptedJudge:
    """`script` and `latency` (seconds a call) may be changed while it runs."""

    def __init__(self, script=None, *, latency=0.0, keep_requests=True):
        self.script = script
        self.latency = latency
        self.requests = []
        self.calls = 0
        self.most_in_flight = 0
        self._keep_requests = keep_requests
        self._in_flight = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.judge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def is_idle(self):
        """Whether it has no client. A killed one's last request may be read well after its death."""
        is_awaited = select.select([self._server.socket], [], [], 0)[0]
        return not is_awaited and not self._server.connections

    def reply_to(self, body, headers, path):
        with self._lock:
            request = Request(body, headers, self.calls, time.monotonic(), path=path)
            if self._keep_requests:
                self.requests.append(request)
            self.calls += 1
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            time.sleep(self.latency)
            reply = self.script(request) if self.script else None
            if isinstance(reply, Reply):
                return reply
            return (stream if body.get("stream") else completion)(
                request.answer() if reply is None else reply
            )
        finally:
            with self._lock:
                self._in_flight -= 1
            request.finished = time.monotonic()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024  # the default, 5, drops connections that arrive together

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.connections = []  # an entry for each, from before it is accepted

    def get_request(self):
        self.connections.append(None)
        return super().get_request()

    def close_request(self, request):
        super().close_request(request)
        self.connections.pop()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client gave up, or was killed
            self.close_connection = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        data = self.rfile.read(length)
        if len(data) < length:
            raise ConnectionResetError
        if self.path.partition("?")[0] == "/v1/chat/completions":
            headers = {name.lower(): value for name, value in self.headers.items()}
            self._send(self.server.judge.reply_to(json.loads(data), headers, self.path))
        else:
            self._send(Reply("Not Found", 404))

    def _send(self, reply):
        if reply.body is None:
            self.close_connection = True
            return
        body = reply.body if isinstance(reply.body, str | bytes) else json.dumps(reply.body)
        data = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
