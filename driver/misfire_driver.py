"""Lets `misfire sweep` give commands to an MCP client.

The Python twin of `mcp-misfire/driver`: copy it beside your driver. It needs Python 3.10 and
nothing else. See docs/drivers.md.
"""

import asyncio
import base64
import inspect
import itertools
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

PROTOCOL = 2
MAX_THREADS = 64
MAX_DEPTH = 200
REQUIRED_MEMBERS = ("connect", "list", "call", "close")
LISTS = {"list": "list", "listResources": "list_resources", "listPrompts": "list_prompts"}
OPTIONAL_MEMBERS = {
    "listResources": "list_resources",
    "listPrompts": "list_prompts",
    "readResource": "read_resource",
    "getPrompt": "get_prompt",
    "instructions": "instructions",
    "signIn": "sign_in",
}

# Only the driver writes to this copy of stdout, and a buffered file takes one write at a time.
_to_misfire = os.fdopen(os.dup(1), "wb")
_question_ids = itertools.count(1)
_replies: dict[int, Future[dict[str, Any]]] = {}


@dataclass(frozen=True)
class Target:
    """What the client is to connect to. `timeout` is for a request, in seconds."""

    url: str
    command: str | None
    timeout: float
    client_id: str | None = None
    client_metadata_url: str | None = None
    oauth: bool = False
    healthy_url: str | None = None

    async def fill_form(self, params: object) -> dict[str, Any]:
        """Has Misfire answer an elicitation, as a person would. Give it the request's params."""
        return await _ask(form=_plain(params))

    async def browse(self, url: str) -> dict[str, Any]:
        """Has Misfire sign in there. Gives the callback's `url`, `code`, `state` and `iss`."""
        return await _ask(browse=url)


async def _ask(**question: object) -> dict[str, Any]:
    number = next(_question_ids)
    # This kind of future can be awaited in any loop, and a sync client may run one of its own.
    future = _replies[number] = Future()
    future.set_running_or_notify_cancel()
    _print({"misfire": "question", "id": number, **question})
    reply = await asyncio.wrap_future(future)
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return dict(reply["result"])


def drive(
    make_client: Callable[[Target], object],
    *,
    reusable: bool = False,
    timeout: float | None = None,
    own: Iterable[str] = (),
    library: Mapping[str, str] | None = None,
) -> NoReturn:
    """Answers Misfire's commands with a client of `make_client`, and then ends the process.

    The client has `connect()`, `list()`, `call(name, args)` and `close()`, and may have
    `list_resources()`, `list_prompts()`, `read_resource(uri)`, `get_prompt(name, args)`,
    `instructions()` and `sign_in()`. Each may be sync or async.
    """
    # What the client prints goes to stderr, so that it cannot land inside one of our lines.
    os.dup2(2, 1)
    can = ["ping", "reset"] if reusable else ["ping"]
    about = {"library": library, "timeoutMs": timeout and round(timeout * 1000), "own": [*own]}
    _print({"misfire": "driver", "protocol": PROTOCOL, "can": can, **about})

    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
    session = _Session(make_client)
    was_asked = False
    while not sys.stdin.isatty():
        try:
            line = loop.run_until_complete(asyncio.to_thread(sys.stdin.buffer.readline))
        except BaseException as error:  # Such as a sys.exit() in any task, which stops the loop.
            _crash(error)
        if not line:
            break
        was_asked = True
        session.begin(json.loads(line), loop)
    if not was_asked:
        hint = 'This is a driver, which Misfire gives commands. Run "misfire sweep -- COMMAND".'
        print(hint, file=sys.stderr, flush=True)
    # An orderly exit would wait for every thread and task that hangs.
    os._exit(0 if was_asked else 2)


class _Session:
    """Carries out commands on one client after another."""

    def __init__(self, make_client: Callable[[Target], object]) -> None:
        self.make_client = make_client
        self.client: object = None
        # A URL of the user's own choice, such as a gateway's, which stands in for the run's.
        self.own_url: str | None = None
        self.owner: asyncio.Task[None] | None = None
        self.closing = asyncio.Event()
        self.answering: set[asyncio.Task[None]] = set()

    def begin(self, command: dict[str, Any], loop: asyncio.AbstractEventLoop) -> None:
        if command["do"] == "reply":
            _replies.pop(command["id"]).set_result(command)
            return
        # A sync function may start a loop of its own, so the client is made while ours stands.
        opened = self.open(command) if command["do"] == "open" else None
        task = loop.create_task(self.answer(command, opened))
        self.answering.add(task)
        task.add_done_callback(self.answering.discard)

    def open(self, command: dict[str, Any]) -> dict[str, object]:
        if self.own_url is None:
            given = (*sys.argv[1:2], os.getenv("MCP_URL", ""))
            url = next((each for each in given if re.match("(?i)https?:", each)), "")
            self.own_url = "" if url == command["url"] else url
        url, timeout = self.own_url or command["url"], command["timeoutMs"] / 1000
        try:
            identity = command.get("clientId"), command.get("clientMetadataUrl")
            more = command.get("oauth", False), command.get("healthyUrl")
            target = Target(url, os.getenv("MCP_COMMAND"), timeout, *identity, *more)
            client = self.make_client(target)
        except Exception as error:
            return {"error": _describe(error)}
        if missing := ", ".join(name for name in REQUIRED_MEMBERS if not hasattr(client, name)):
            return {"error": f"The function given to drive() must return an object with {missing}."}
        self.client = client
        can = [key for key, name in OPTIONAL_MEMBERS.items() if hasattr(client, name)]
        return {"result": {"can": can}}

    async def answer(self, command: dict[str, Any], reply: dict[str, object] | None) -> None:
        if reply is None:
            try:
                result = await self.carry_out(command)
                failed = _field(result, "isError") or _field(result, "is_error")
                reply = {"result": _plain(result), "isError": bool(failed)}
            except (Exception, asyncio.CancelledError) as error:
                reply = {"error": _describe(error)}
            except BaseException as error:  # No application's `except Exception` would catch it.
                _crash(error)
        _print({"misfire": "answer", "id": command["id"], **reply})

    async def carry_out(self, command: dict[str, Any]) -> object:
        match command["do"]:
            case "connect":
                await self.connect()
            case "close" if self.owner:
                self.closing.set()
                await self.owner
            case "close" if self.client is not None:
                await self.use("close")
            case "call":
                return await self.use("call", command["tool"], command["arguments"])
            case "readResource":
                return await self.use("read_resource", command["uri"])
            case "getPrompt":
                return await self.use("get_prompt", command["name"], command["arguments"])
            case "instructions":
                return await self.use("instructions")
            case "signIn":
                return bool(await self.use("sign_in"))
            case "reset":
                self.client, self.owner, self.closing = None, None, asyncio.Event()
                return not self.own_url and await self.comes_to_rest()
            case kind if kind in LISTS:
                return await self.list(LISTS[kind])
        return None

    async def connect(self) -> None:
        connected = asyncio.get_running_loop().create_future()
        owner = asyncio.create_task(self.own(connected))
        await asyncio.wait([owner, connected], return_when=asyncio.FIRST_COMPLETED)
        if not connected.done():
            owner.result()
        self.owner = owner

    async def own(self, connected: asyncio.Future[None]) -> None:
        """Connects and closes in one task, as `async with` does, and as anyio demands."""
        await self.use("connect")
        connected.set_result(None)
        try:
            await self.closing.wait()
        except asyncio.CancelledError as cancelled:
            # The library has torn down the application's task. Closing it raises the cause.
            try:
                await self.use("close")
            except BaseException as error:
                _crash(error)
            _crash(cancelled)
        await self.use("close")

    async def list(self, member: str) -> object:
        items = await self.use(member)
        if not isinstance(items, Iterable):
            raise TypeError(f"{member}() must give a list of objects with a name")
        # The name may be a property, which a copy leaves out.
        copies = ((_plain(item), _field(item, "name")) for item in items)
        return [{**(it if isinstance(it, dict) else {}), "name": name} for it, name in copies]

    async def use(self, member: str, *args: object) -> object:
        method = getattr(self.client, member)
        if inspect.iscoroutinefunction(method):
            return await method(*args)
        value = await asyncio.to_thread(method, *args)
        return await value if inspect.isawaitable(value) else value

    async def comes_to_rest(self) -> bool:
        """Whether the client has left no task behind. One task reads the next command."""
        for _ in range(10):
            if len(asyncio.all_tasks() - self.answering) <= 1:
                return True
            await asyncio.sleep(0.01)
        return False


def _crash(error: BaseException) -> NoReturn:
    _print({"misfire": "crash", "error": _describe(error)})
    os._exit(1)


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _describe(error: BaseException, outer: tuple[object, ...] = ()) -> str:
    """Its message, its fields and its causes. A traceback's numbers could pass for a status."""
    seen = (*outer, error)
    # Each task group on the way wraps an error in a group that says nothing of its own.
    if len(members := list(getattr(error, "exceptions", []))) == 1:
        return _describe(members[0], seen)
    # Objects such as a request or a response would bring the whole library, and its tokens.
    kinds, own = (str, int, float, list, dict), vars(error).items()
    fields = {k: v for k, v in own if isinstance(v, kinds) or hasattr(v, "model_dump")}
    text = f"{type(error).__name__}: {error}"
    lines = [f"{text} {json.dumps(_plain(fields, seen))}" if fields else text]
    context = None if error.__suppress_context__ else error.__context__
    for cause in (error.__cause__ or context, *getattr(error, "exceptions", ())):
        if cause is not None and not any(cause is each for each in seen):
            lines.append(f"Caused by: {_describe(cause, seen)}")
    return "\n".join(lines)


def _plain(value: object, outer: tuple[object, ...] = ()) -> object:
    """What JSON can hold of any value: a model, a dataclass, bytes, a cycle."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if len(outer) > MAX_DEPTH or any(value is each for each in outer):
        return "[left out]"
    inner = partial(_plain, outer=(*outer, value))
    if isinstance(value, (bytes, bytearray)):
        return base64.b64encode(value).decode()
    if isinstance(value, BaseException):
        return _describe(value, outer)
    if isinstance(value, Mapping):
        return {str(key): inner(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [inner(each) for each in value]
    if hasattr(value, "model_dump"):
        # Pydantic refuses to dump what is nested deeply.
        with suppress(ValueError):
            return inner(value.model_dump(by_alias=True, exclude_none=True))
    fields = getattr(value, "__dict__", {})
    return inner({k: v for k, v in fields.items() if not k.startswith("_")} or str(value))


def _print(line: object) -> None:
    _to_misfire.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
    _to_misfire.flush()
