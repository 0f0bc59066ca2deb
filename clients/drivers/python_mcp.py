"""The official Python SDK. Run it with the folder driver/ in PYTHONPATH."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta
from importlib.metadata import version

from mcp import ClientSession, types
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from misfire_driver import Target, drive
from python_shared import HeadlessSignIn, answer, confined_client


async def elicit(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
    if isinstance(params, types.ElicitRequestURLParams):
        return types.ElicitResult(action="accept")
    return types.ElicitResult(action="accept", content=answer(params.requestedSchema))


async def sample(context: object, params: object) -> types.CreateMessageResult:
    text = types.TextContent(type="text", text="yes")
    return types.CreateMessageResult(model="none", role="assistant", content=text)


async def roots(context: object) -> types.ListRootsResult:
    return types.ListRootsResult(roots=[])


async def progress(progress: float, total: float | None, message: str | None) -> None:
    """A call asks for progress only if it has a handler."""


async def all_pages(
    key: str, list_page: Callable[..., Awaitable[types.PaginatedResult]]
) -> Sequence[object]:
    """The SDK gives one page, and leaves the rest to its user."""
    items: list[object] = []
    seen: set[str | None] = set()
    cursor = None
    while cursor not in seen:
        seen.add(cursor)
        page = await list_page(params=types.PaginatedRequestParams(cursor=cursor))
        items += getattr(page, key)
        if (cursor := page.nextCursor) is None:
            return items
    raise RuntimeError(f"The server's list of {key} leads back to a page that it has given")


class Driver:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.stack = AsyncExitStack()

    async def connect(self) -> None:
        url, command = self.target.url, self.target.command
        timeout = timedelta(seconds=self.target.timeout)
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            if command:
                read, write = await enter(stdio_client(StdioServerParameters(command=command)))
            else:
                auth = HeadlessSignIn(url, self.target.client_id)
                http = await enter(confined_client(url, auth=auth))
                read, write, _ = await enter(streamable_http_client(url, http_client=http))
            self.session = await enter(ClientSession(read, write, timeout, sample, elicit, roots))
            await self.session.initialize()
            self.stack = stack.pop_all()

    async def list(self) -> Sequence[object]:
        return await all_pages("tools", self.session.list_tools)

    async def list_resources(self) -> Sequence[object]:
        return await all_pages("resources", self.session.list_resources)

    async def list_prompts(self) -> Sequence[object]:
        return await all_pages("prompts", self.session.list_prompts)

    async def call(self, name: str, args: dict[str, object]) -> object:
        return await self.session.call_tool(name, args, progress_callback=progress)

    async def sign_in(self) -> bool:
        """The SDK finishes a sign-in by itself."""
        return False

    async def close(self) -> None:
        await self.stack.aclose()


drive(Driver, reusable=True, own=["paging"], library={"name": "mcp", "version": version("mcp")})
