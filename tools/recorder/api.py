"""A client of the API server that the recorder starts on the loopback interface."""

import json
from collections.abc import Callable
from http import HTTPStatus

import aiohttp

from tools.recorder.objects import Json

ADDRESS = "https://127.0.0.1:6443"
TOKEN = "local"
ARGO = "/apis/argoproj.io/v1alpha1"
CORE = "/api/v1"


class ApiError(Exception):
    """A request that the API server refused."""

    def __init__(self, request: str, status: int, reply: str) -> None:
        super().__init__(f"{request}: {status} {reply[:400]}")
        self.status = status


class Api:
    def __init__(self) -> None:
        self._http = aiohttp.ClientSession(
            ADDRESS,
            headers={"Authorization": f"Bearer {TOKEN}"},
            connector=aiohttp.TCPConnector(ssl=False),  # it signs its own certificate
            timeout=aiohttp.ClientTimeout(total=None),
            read_bufsize=2**24,  # a watch sends a whole Workflow on one line
        )

    async def aclose(self) -> None:
        await self._http.close()

    async def call(self, method: str, path: str, body: Json | None = None, tolerate: int | None = None) -> Json:
        """Raises ApiError, unless the status is `tolerate`."""
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        data = None if body is None else json.dumps(body)
        async with self._http.request(method, path, data=data, headers={"Content-Type": content_type}) as reply:
            text = await reply.text()
            if reply.status >= HTTPStatus.MULTIPLE_CHOICES and reply.status != tolerate:
                raise ApiError(f"{method} {path}", reply.status, text)
            answer: Json = json.loads(text)
            return answer

    async def patch(self, path: str, body: Json) -> None:
        """Does nothing if the controller has deleted the object."""
        await self.call("PATCH", path, body, HTTPStatus.NOT_FOUND)

    async def delete_now(self, path: str) -> None:
        await self.call("DELETE", f"{path}?gracePeriodSeconds=0", tolerate=HTTPStatus.NOT_FOUND)

    async def watch(self, path: str, handle: Callable[[Json], None]) -> None:
        """Calls `handle` with each new or changed object, until it is cancelled."""
        while True:
            async with self._http.get(f"{path}?watch=1") as reply:
                async for line in reply.content:
                    event = json.loads(line)
                    if event["type"] in ("ADDED", "MODIFIED"):
                        handle(event["object"])
