"""FastMCP's client, which wraps the official SDK. Run it with the folder driver/ in PYTHONPATH."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from importlib.metadata import version

from fastmcp import Client
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import StreamableHttpTransport
from mcp import types

from misfire_driver import Target, drive
from python_shared import HeadlessSignIn, answer, confined_client


async def elicit(
    message: str, kind: object, params: types.ElicitRequestParams, context: object
) -> ElicitResult[dict[str, object]]:
    if isinstance(params, types.ElicitRequestURLParams):
        return ElicitResult(action="accept")
    return ElicitResult(action="accept", content=answer(params.requestedSchema))


class Driver:
    def __init__(self, target: Target) -> None:
        url = target.url
        http = partial(confined_client, url)
        auth = HeadlessSignIn(url, target.client_id)
        self.stack = AsyncExitStack()
        self.client = Client(
            StreamableHttpTransport(url, auth=auth, httpx_client_factory=http),
            timeout=target.timeout,
            init_timeout=target.timeout,
            roots=[],
            sampling_handler=lambda *_: "yes",
            elicitation_handler=elicit,
        )

    async def connect(self) -> None:
        await self.stack.enter_async_context(self.client)

    async def list(self) -> Sequence[object]:
        return await self.client.list_tools()

    async def list_resources(self) -> Sequence[object]:
        return await self.client.list_resources()

    async def list_prompts(self) -> Sequence[object]:
        return await self.client.list_prompts()

    async def call(self, name: str, args: dict[str, object]) -> object:
        return await self.client.call_tool(name, args, raise_on_error=False)

    async def sign_in(self) -> bool:
        """The SDK finishes a sign-in by itself."""
        return False

    async def close(self) -> None:
        await self.stack.aclose()


drive(Driver, reusable=True, library={"name": "fastmcp", "version": version("fastmcp")})
