"""A loopback server that speaks the Anthropic Messages and OpenAI Chat Completions protocols.

    with ModelServer(Reply(status=429), verdict(True)) as server:
        env = server.env("anthropic")
        ...
        server.requests[0].prompt

Replies are given in order, and the last one repeats. Each is a `Reply`, the text of an answer, or a
function from the `Request` to either. A prompt of over 1,000 words needs `Reply(tokens=...)` to fit it, or
it counts as cut.
"""

import contextlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    """With lower-case names."""
    body: dict

    @property
    def prompt(self):
        """The user message."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(block["text"] for block in content)

    @property
    def marked(self):
        """The start of the user message that is marked for the prompt cache, if any."""
        content = self.body["messages"][-1]["content"]
        return None if isinstance(content, str) or "cache_control" not in content[0] else content[0]["text"]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    """The answer, or the message of an error."""
    status: int = 200
    end: str = "done"
    """done, refusal or cut."""
    headers: dict = field(default_factory=dict)
    tokens: tuple = (100, 10)
    cache: tuple = (0, 0)
    """Of the input tokens, those read from the prompt cache and those written to it."""
    raw: bytes | None = None
    """Sent in place of the protocol's body."""
    hang: bool = False
    drip: bool = False
    """Sends a space now and then, and never finishes."""


def verdict(match, reason="Scripted."):
    return Reply(json.dumps({"reason": reason, "match": match, "certainty": 0.9}))


class ModelServer:
    def __init__(self, *replies):
        self.requests = []
        self._replies = replies
        self._lock = threading.Lock()
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.socket.listen(64)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.openai_url = f"{self.url}/v1"

    def env(self, provider, key=None):
        """The variables that send one provider's calls here."""
        key = key or f"{provider}-test-key"
        # With a token and an address given, neither cloud's client looks for credentials.
        if provider == "bedrock":
            return {
                "AWS_BEARER_TOKEN_BEDROCK": key,
                "AWS_REGION": "eu-west-1",
                "ANTHROPIC_BEDROCK_BASE_URL": self.url,
            }
        if provider == "vertex":
            return {
                "VERTEX_ACCESS_TOKEN": key,
                "CLOUD_ML_REGION": "europe-west1",
                "ANTHROPIC_VERTEX_PROJECT_ID": "shop",
                "ANTHROPIC_VERTEX_BASE_URL": self.openai_url,
            }
        url = self.url if provider == "anthropic" else self.openai_url
        prefix = provider.upper()
        return {f"{prefix}_API_KEY": key, f"{prefix}_BASE_URL": url}

    def reply_to(self, request):
        with self._lock:
            reply = self._replies[min(len(self.requests), len(self._replies) - 1)]
            self.requests.append(request)
        reply = reply(request) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        route = self.path.partition("?")[0]
        shape = next((shape for path, shape in _ROUTES.items() if re.fullmatch(path, route)), None)
        reply = owner.reply_to(request) if shape else Reply("No such path.", status=404)
        if reply.hang:
            owner.closing.wait()
            return
        error = {"type": "error", "error": {"type": "api_error", "message": reply.text}}
        document = shape(reply, body.get("model")) if reply.status == 200 else error
        payload = json.dumps(document).encode() if reply.raw is None else reply.raw
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            # Retries come at once, unless the test asks for a wait.
            wait = {} if "Retry-After" in reply.headers else {"Retry-After-Ms": "1"}
            for name, value in {"Content-Type": "application/json", **wait, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            while reply.drip and not owner.closing.wait(0.01):
                self.wfile.write(b" ")
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _message(reply, model):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [
            {"type": "thinking", "thinking": "Let me see.", "signature": "s"},
            {"type": "text", "text": reply.text},
        ],
        "stop_reason": {"done": "end_turn", "refusal": "refusal", "cut": "max_tokens"}[reply.end],
        "usage": {
            "input_tokens": reply.tokens[0] - sum(reply.cache),
            "cache_read_input_tokens": reply.cache[0],
            "cache_creation_input_tokens": reply.cache[1],
            "output_tokens": reply.tokens[1],
        },
    }


def _completion(reply, model):
    said = {"content": None, "refusal": "No."} if reply.end == "refusal" else {"content": reply.text}
    finish = "length" if reply.end == "cut" else "stop"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": {"role": "assistant", **said}, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.tokens[0],
            "completion_tokens": reply.tokens[1],
            "prompt_tokens_details": {"cached_tokens": reply.cache[0]},
        },
    }


_ROUTES = {
    "/v1/messages|/model/[^/]+/invoke|/v1/projects/.+:rawPredict": _message,
    "(/v1|/openai/deployments/[^/]+)/chat/completions": _completion,
}
