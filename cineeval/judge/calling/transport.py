"""One request through the openai client, which is loaded only when there is a call to make."""

import asyncio
import functools

import httpx2
import openai
from pydantic_core import to_json

from cineeval.errors import InputError
from cineeval.judge.calling.call_errors import CallError, http_error
from cineeval.judge.calling.completion import Completion, read_completion
from cineeval.judge.endpoint import Endpoint
from cineeval.questions.schemas import Json

_CONNECT_SECONDS = 10.0
_PATH = "/chat/completions"

_tls_context = functools.cache(httpx2.create_ssl_context)  # reading the certificates takes 50 ms


class Connection:
    def __init__(self, endpoint: Endpoint, deadline_seconds: float) -> None:
        self._deadline_seconds = deadline_seconds
        try:
            self._client = openai.AsyncOpenAI(
                base_url=endpoint.base_url,
                default_query=endpoint.query,
                api_key=endpoint.key or "none",  # given no key, the client would take OPENAI_API_KEY
                max_retries=0,
                timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
                http_client=openai.DefaultAsyncHttpxClient(verify=_tls_context()),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            # An address that is no host name, a SOCKS proxy without its package, missing certificates.
            advice = "Check the base URL, and the proxy and certificate variables"
            reason = endpoint.redacted(str(error), shortest=1)
            raise InputError(f"{endpoint.origin}: cannot be called ({reason}). {advice}") from None
        self._headers: dict[str, str | openai.Omit] = {}
        if endpoint.foreign:
            # The client adds headers from OPENAI_ORG_ID and OPENAI_CUSTOM_HEADERS, which may hold a key.
            plain = ("accept", "content-type", "user-agent")
            names = self._client.default_headers
            self._headers = {name: openai.omit for name in names if name.lower() not in plain}
            self._headers["Authorization"] = f"Bearer {self._client.api_key}"

    async def send(self, body: Json) -> Completion:
        """The server's reply, or a `CallError`."""
        try:
            # The client's own timeout is for each read, so a server that trickles would never reach it.
            async with asyncio.timeout(self._deadline_seconds):
                return await (self._streamed(body) if body.get("stream") else self._whole(body))
        except TimeoutError:
            raise CallError("timeout", f"no reply within {self._deadline_seconds:g} s") from None
        except openai.APIStatusError as error:
            raise http_error(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            reason = error.__cause__
            if isinstance(reason, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise CallError("unreachable", f"cannot connect ({str(reason) or 'timed out'})") from None
            raise CallError("server_error", f"the connection was lost ({type(reason).__name__})") from None
        except openai.APIError as error:  # sent in the middle of a stream
            raise http_error(200, error.body, {}) from None
        except (ValueError, RecursionError):
            raise CallError(
                "invalid_reply", "the response is not JSON, but a web page or cut short"
            ) from None

    async def close(self) -> None:
        await self._client.close()

    # Both use post(): create() would load and build response types that servers do not keep to. The
    # client's own encoder takes several times as long over a megabyte of pictures.

    async def _whole(self, body: Json) -> Completion:
        response = await self._client.post(
            _PATH, content=to_json(body), cast_to=httpx2.Response, options={"headers": self._headers}
        )
        return read_completion([response.json()], response.headers, streamed=False)

    async def _streamed(self, body: Json) -> Completion:
        stream = await self._client.post(
            _PATH,
            content=to_json(body),
            cast_to=object,
            options={"headers": self._headers},
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            return read_completion([chunk async for chunk in stream], stream.response.headers, streamed=True)
