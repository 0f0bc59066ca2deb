"""What the drivers of the Python clients share."""

from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken
from pydantic import AnyUrl


def confined_client(url: str, **options: Any) -> httpx.AsyncClient:
    """The SDK's own defaults. Whatever a library has in mind, it reaches no other server."""

    async def confine(request: httpx.Request) -> None:
        if urlsplit(str(request.url))[:2] != urlsplit(url)[:2]:
            raise RuntimeError(f"The driver refused a request to {request.url.host}")

    defaults = {"follow_redirects": True, "timeout": httpx.Timeout(30, read=300)}
    return httpx.AsyncClient(
        **{**defaults, **options}, event_hooks={"request": [confine]}, trust_env=False
    )


def answer(schema: dict[str, Any]) -> dict[str, Any]:
    """What a person would put in a form. A field with a default is left for the library."""
    fields = schema["properties"].items()
    return {name: value_for(field) for name, field in fields if "default" not in field}


def value_for(field: dict[str, Any]) -> object:
    kind = field.get("type")
    if kind == "array":
        return [value_for(field["items"])]
    if kind == "boolean":
        return True
    if kind in ("number", "integer"):
        return field.get("minimum", 1)
    titled = [each["const"] for each in field.get("oneOf", field.get("anyOf", []))]
    return [*field.get("enum", titled), "yes"][0]


class HeadlessSignIn(httpx.Auth):
    """The SDK's OAuth, with the storage and the browser that it asks the application for.

    The SDK's provider makes requests take turns, which an application without OAuth does not
    suffer. So it steps in only once the server has pointed to its OAuth metadata,
    or has given the bare challenge that leaves a client to find that.
    """

    def __init__(self, url: str, client_id: str | None) -> None:
        self.url = url
        self.needed = False
        self.tokens: OAuthToken | None = None
        self.client: OAuthClientInformationFull | None = None
        self.query: dict[str, str] = {}
        metadata = OAuthClientMetadata(
            client_name="Misfire client driver",
            redirect_uris=[AnyUrl("http://127.0.0.1/callback")],
            token_endpoint_auth_method="none",
        )
        if client_id:
            self.client = OAuthClientInformationFull(client_id=client_id, **metadata.model_dump())
        self.provider = OAuthClientProvider(url, metadata, self, self.browse, self.callback)

    async def async_auth_flow(
        self, request: httpx.Request
    ) -> AsyncGenerator[httpx.Request, httpx.Response]:
        response = None
        if not self.needed:
            response = yield request
            challenge = response.headers.get("www-authenticate", "")
            if "resource_metadata" not in challenge and challenge != "Bearer":
                return
            self.needed = True
        flow = self.provider.async_auth_flow(request)
        try:
            request = await anext(flow)
            while True:
                request = await flow.asend(response or (yield request))
                response = None
        except StopAsyncIteration:
            return
        finally:
            await flow.aclose()

    async def browse(self, url: str) -> None:
        """Misfire approves a loopback redirect URI at once, so the browser is one request."""
        async with confined_client(self.url, follow_redirects=False) as browser:
            response = await browser.get(url)
        if not response.is_redirect:
            raise RuntimeError(f"The authorization endpoint answered {response.status_code}")
        self.query = dict(parse_qsl(urlsplit(response.headers["location"]).query))

    async def callback(self) -> tuple[str, str | None]:
        if "error" in self.query:
            raise RuntimeError(f"Authorization failed: {self.query['error']}")
        return self.query["code"], self.query.get("state")

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info
