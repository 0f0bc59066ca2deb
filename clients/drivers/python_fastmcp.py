"""A Misfire driver for FastMCP, which wraps the official SDK. It needs misfire_driver.py too."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from importlib.metadata import version

from fastmcp import Client
from fastmcp.client.auth import OAuth
from fastmcp.client.auth.oauth import ClientNotFoundError
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport
from mcp.shared.auth import AuthorizationCodeResult

from misfire_driver import Target, drive


class HeadlessOAuth(OAuth):
    """FastMCP's OAuth, with Misfire in place of the browser."""

    def __init__(self, target: Target) -> None:
        self.target = target
        super().__init__(client_id=target.client_id, client_metadata_url=target.client_metadata_url)

    async def redirect_handler(self, authorization_url: str) -> None:
        try:
            self.callback = await self.target.browse(authorization_url)
        except RuntimeError as error:
            # FastMCP's own handler raises this on a 400, and then registers again.
            if "answered 400" in str(error):
                raise ClientNotFoundError(str(error)) from error
            raise

    async def callback_handler(self) -> AuthorizationCodeResult:
        return AuthorizationCodeResult.model_validate(self.callback)


class Driver:
    def __init__(self, target: Target) -> None:
        async def elicit(
            message: str, kind: object, params: object, context: object
        ) -> ElicitResult[dict[str, object]]:
            return ElicitResult(**await target.fill_form(params))

        auth = HeadlessOAuth(target) if target.oauth else None
        self.stack = AsyncExitStack()
        self.client = Client(
            StdioTransport(target.command, [], keep_alive=False)
            if target.command
            else StreamableHttpTransport(target.url, auth=auth),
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

    async def read_resource(self, uri: str) -> object:
        return await self.client.read_resource(uri)

    async def get_prompt(self, name: str, args: dict[str, str]) -> object:
        return await self.client.get_prompt(name, args)

    async def instructions(self) -> object:
        return self.client.instructions

    async def sign_in(self) -> bool:
        """FastMCP finishes a sign-in by itself."""
        return False

    async def close(self) -> None:
        await self.stack.aclose()


drive(Driver, reusable=True, library={"name": "fastmcp", "version": version("fastmcp")})
