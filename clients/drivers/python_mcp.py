"""A Misfire driver for the official Python SDK. It needs misfire_driver.py on its path."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import Any

from mcp import Client, StdioServerParameters, types
from mcp.client.oauth import (
    Challenge,
    Discovery,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthSteps,
    RegisteredClient,
    StepContext,
    UserAuth,
)

from misfire_driver import Target, drive


def oauth(target: Target) -> UserAuth:
    async def authorize(auth: UserAuth, challenge: Challenge | None) -> None:
        request = await auth.start_authorization(challenge, session_id="driver")
        callback = await target.browse(request.url)
        await auth.finish_authorization(callback["url"], session_id="driver")

    class Steps(OAuthSteps):
        async def get_client(
            self, context: StepContext, found: Discovery, scopes: Sequence[str], /
        ) -> RegisteredClient:
            """An application's settings would name the issuer of its client id."""
            if not target.client_id:
                return await super().get_client(context, found, scopes)
            issuer = found.authorization_server.issuer
            return RegisteredClient(issuer=issuer, client_id=target.client_id)

    app = OAuthApp(
        "Misfire driver",
        store=InMemoryOAuthStore(),
        redirect_uri="http://127.0.0.1/{issuer_hash}/callback",
        authorization_handler=authorize,
        client_metadata_url=target.client_metadata_url,
        steps=Steps(),
    )
    return app.auth(target.url, user_id="driver")


async def sample(context: object, params: object) -> types.CreateMessageResult:
    text = types.TextContent(type="text", text="yes")
    return types.CreateMessageResult(model="none", role="assistant", content=text)


async def roots(context: object) -> types.ListRootsResult:
    return types.ListRootsResult(roots=[])


async def progress(progress: float, total: float | None, message: str | None) -> None:
    """A call asks for progress only if it has a handler."""


async def all_pages(key: str, list_page: Callable[..., Awaitable[Any]]) -> Sequence[object]:
    """The SDK gives one page, and leaves the rest to its user."""
    items: list[object] = []
    seen: set[str | None] = set()
    cursor = None
    while cursor not in seen:
        seen.add(cursor)
        page = await list_page(cursor=cursor)
        items += getattr(page, key)
        if (cursor := page.next_cursor) is None:
            return items
    raise RuntimeError(f"The server's list of {key} leads back to a page that it has given")


class Driver:
    def __init__(self, target: Target) -> None:
        async def elicit(context: object, params: object) -> types.ElicitResult:
            return types.ElicitResult(**await target.fill_form(params))

        self.stack = AsyncExitStack()
        self.client = Client(
            StdioServerParameters(command=target.command) if target.command else target.url,
            auth=oauth(target) if target.oauth else None,
            read_timeout_seconds=target.timeout,
            sampling_callback=sample,
            list_roots_callback=roots,
            elicitation_callback=elicit,
        )

    async def connect(self) -> None:
        await self.stack.enter_async_context(self.client)

    async def list(self) -> Sequence[object]:
        return await all_pages("tools", self.client.list_tools)

    async def list_resources(self) -> Sequence[object]:
        return await all_pages("resources", self.client.list_resources)

    async def list_prompts(self) -> Sequence[object]:
        return await all_pages("prompts", self.client.list_prompts)

    async def call(self, name: str, args: dict[str, object]) -> object:
        return await self.client.call_tool(name, args, progress_callback=progress)

    async def read_resource(self, uri: str) -> object:
        return await self.client.read_resource(uri)

    async def get_prompt(self, name: str, args: dict[str, str]) -> object:
        return await self.client.get_prompt(name, args)

    async def instructions(self) -> object:
        return self.client.instructions

    async def sign_in(self) -> bool:
        """The SDK finishes a sign-in by itself."""
        return False

    async def close(self) -> None:
        await self.stack.aclose()


drive(Driver, reusable=True, own=["paging"], library={"name": "mcp", "version": version("mcp")})
