"""Takes an MCP client through a case of `misfire sweep`, and reports what it did.

The Python twin of `mcp-misfire/driver`: copy it beside your driver. It needs Python 3.10 and
nothing else. See docs/drivers.md.
"""

import asyncio
import base64
import inspect
import json
import math
import os
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NoReturn, TypedDict

MAX_SIGN_INS = 3
MAX_THREADS = 64
REQUIRED_MEMBERS = ("connect", "list", "call", "close")
LISTS = {"listResources": "list_resources", "listPrompts": "list_prompts"}
OPTIONAL_MEMBERS = {**LISTS, "signIn": "sign_in"}


@dataclass(frozen=True)
class Target:
    """What the client is to connect to. `timeout` is for a request, in seconds."""

    url: str
    command: str | None
    timeout: float
    client_id: str | None = None


class Step(TypedDict, total=False):
    do: str
    calls: list[dict[str, object]]
    ms: float
    ifFailed: bool
    orClose: bool
    schemaOf: str


class _OptionalPlan(TypedDict, total=False):
    clientId: str


class Plan(_OptionalPlan):
    timeoutMs: float
    patienceMs: float
    steps: list[Step]


class Ending(TypedDict, total=False):
    outcome: str
    names: list[object]
    result: object
    error: str


SUCCESS: Ending = {"outcome": "success"}
TOOL = "run_configured_test_scenario"
DEFAULT_PLAN: Plan = {
    "timeoutMs": 3000,
    "patienceMs": 8000,
    "steps": [
        {"do": "connect"},
        {"do": "list", "orClose": True},
        {"do": "call", "calls": [{"tool": TOOL, "arguments": {"message": "first"}}]},
        {"do": "pause", "ms": 1750, "ifFailed": True},
        {"do": "pause", "ms": 250},
        {"do": "call", "calls": [{"tool": TOOL, "arguments": {"message": "second"}}]},
        {"do": "close"},
    ],
}


def drive(make_client: Callable[[Target], object]) -> NoReturn:
    """Makes a client, follows the plan, prints the report and ends the process.

    The client has `connect()`, `list()`, `call(name, args)` and `close()`, and may have
    `list_resources()`, `list_prompts()` and `sign_in()`. Each may be sync or async.
    """
    plan = _read_plan()
    urls = [u for u in (*sys.argv[1:2], os.getenv("MCP_URL", "")) if re.match("(?i)https?:", u)]
    if not urls:
        _refuse("Give the server's http(s) URL as the first argument, or in MCP_URL.")
    timeout = plan["timeoutMs"] / 1000
    client = make_client(Target(urls[0], os.getenv("MCP_COMMAND"), timeout, plan.get("clientId")))
    if missing := [name for name in REQUIRED_MEMBERS if not hasattr(client, name)]:
        _refuse(f"The function given to drive() must return an object with {', '.join(missing)}.")
    members = [key for key, name in OPTIONAL_MEMBERS.items() if hasattr(client, name)]
    _print({"misfire": "driver", "members": members})

    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
    summary = _summarize(loop.run_until_complete(_Follower(client, plan).follow()))
    _print(summary)
    # An orderly exit would wait for every thread and task that hangs.
    os._exit(0 if summary["outcome"] == "success" else 1)


class _Follower:
    def __init__(self, client: object, plan: Plan) -> None:
        self.client = client
        self.plan = plan
        self.connected, self.closing, self.crashed = (asyncio.Event() for _ in range(3))
        self.crash = ""
        self.owner: asyncio.Task[None] | None = None

    async def follow(self) -> list[tuple[str, Ending]]:
        """Gives each step that was made with its ending: of several calls, the first failure."""
        ends: list[tuple[str, Ending]] = []
        failed = closing = False
        for index, step in enumerate(self.plan["steps"]):
            kind = step["do"]
            if (closing and kind != "close") or (step.get("ifFailed") and not failed):
                continue
            endings = await asyncio.gather(*self.start(step, index))
            failures = [each for each in endings if each["outcome"] != "success"]
            ends += [(kind, each) for each in (failures or endings)[:1]]
            if self.crashed.is_set():
                break
            if kind != "pause":
                failed = bool(failures)
                closing = failed and (kind == "connect" or step.get("orClose", False))
        return ends

    def start(self, step: Step, index: int) -> list[Awaitable[Ending]]:
        place, patience = {"step": index}, self.plan["patienceMs"]
        if step["do"] == "call":
            calls = enumerate(step["calls"])
            return [self.watch({**place, "call": n}, self.call(c), patience) for n, c in calls]
        if step["do"] == "pause":
            return [self.watch(place, asyncio.sleep(step["ms"] / 1000, SUCCESS), None)]
        own = {"connect": self.connect, "close": self.close}
        return [self.watch(place, own.get(step["do"], partial(self.names, step))(), patience)]

    async def watch(
        self, place: dict[str, int], action: Awaitable[Ending], patience_ms: float | None
    ) -> Ending:
        started = time.time_ns() // 10**6
        task, crash = asyncio.ensure_future(action), asyncio.ensure_future(self.crashed.wait())
        timeout = patience_ms and patience_ms / 1000
        await asyncio.wait([task, crash], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        crash.cancel()
        ending: Ending
        if self.crashed.is_set():
            ending = {"outcome": "crash", "error": self.crash}
        elif not task.done():
            ending = {"outcome": "hang", "error": f"Nothing after {patience_ms} ms"}
        else:
            try:
                ending = task.result()
            except (Exception, asyncio.CancelledError) as error:
                ending = {"outcome": "error", "error": _describe(error)}
        times = {"startedAt": started, "durationMs": time.time_ns() // 10**6 - started}
        _print({"misfire": "step", **place, **times, **ending})
        return ending

    async def own(self) -> None:
        """Connects and closes in one task, as `async with` does, and as anyio demands."""
        await self.use("connect")
        self.connected.set()
        try:
            await self.closing.wait()
        except asyncio.CancelledError as cancelled:
            # The library has torn down the application's task. Closing it raises the cause.
            try:
                await self.use("close")
                self.die(cancelled)
            except BaseException as error:
                self.die(error)
        else:
            await self.use("close")

    async def connect(self) -> Ending:
        self.owner = asyncio.ensure_future(self.own())
        connected = asyncio.ensure_future(self.connected.wait())
        await asyncio.wait([self.owner, connected], return_when=asyncio.FIRST_COMPLETED)
        if not self.connected.is_set():
            self.owner.result()
        return SUCCESS

    async def close(self) -> Ending:
        self.closing.set()
        await (self.owner if self.owner and self.connected.is_set() else self.use("close"))
        return SUCCESS

    async def names(self, step: Step) -> Ending:
        member = LISTS.get(step["do"], step["do"])
        if not hasattr(self.client, member):
            return {"outcome": "unsupported"}
        items = await self.use(member)
        if not isinstance(items, Iterable):
            raise TypeError(f"{member}() must give a list of objects with a name")
        named = [(_field(item, "name"), item) for item in items]
        ending: Ending = {"outcome": "success", "names": [name for name, _ in named]}
        if wanted := step.get("schemaOf"):
            ending["result"] = next((item for name, item in named if wanted in str(name)), None)
        return ending

    async def call(self, call: dict[str, object]) -> Ending:
        result = await self.use("call", call["tool"], call["arguments"])
        failed = _field(result, "isError") or _field(result, "is_error")
        return {"outcome": "tool_error" if failed else "success", "result": result}

    async def use(self, member: str, *args: object) -> object:
        """Calls a member of the client, and again after each sign-in that it was waiting for."""
        for _ in range(MAX_SIGN_INS):
            try:
                return await self.invoke(member, *args)
            except Exception:
                if not (hasattr(self.client, "sign_in") and await self.invoke("sign_in")):
                    raise
        return await self.invoke(member, *args)

    async def invoke(self, member: str, *args: object) -> object:
        method = getattr(self.client, member)
        try:
            if inspect.iscoroutinefunction(method):
                return await method(*args)
            value = await asyncio.to_thread(method, *args)
            return await value if inspect.isawaitable(value) else value
        except SystemExit as error:
            self.die(error)
            return None

    def die(self, error: BaseException) -> None:
        self.crash = _describe(error)
        self.crashed.set()


def _summarize(ends: list[tuple[str, Ending]]) -> dict[str, str]:
    """How the first step that calls ended, or an earlier one that failed, or a crash."""
    work = [e for e in ends if e[0] not in ("pause", "close") and e[1]["outcome"] != "unsupported"]
    crashes = [e for e in ends if e[1]["outcome"] == "crash"]
    telling = [e for e in work if e[0] == "call" or e[1]["outcome"] != "success"]
    stage, ending = (crashes or telling or work[-1:] or ends)[0]
    outcome, error = ending["outcome"], " ".join(ending.get("error", "").split())
    if outcome == "error" and re.search("(?i)timed out|timeout", error):
        outcome = "timeout"
    return {"outcome": outcome, "stage": stage, **({"error": error[:300]} if error else {})}


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _describe(error: BaseException, outer: tuple[object, ...] = ()) -> str:
    """Its message, its fields and its causes. A traceback's numbers could pass for a status."""
    seen = (*outer, error)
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
    if any(value is each for each in outer):
        return "[circular]"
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
        return inner(value.model_dump(by_alias=True, exclude_none=True))
    fields = getattr(value, "__dict__", {})
    return inner({k: v for k, v in fields.items() if not k.startswith("_")} or str(value))


def _print(line: object) -> None:
    print(json.dumps(_plain(line), separators=(",", ":")), file=sys.__stdout__, flush=True)


def _read_plan() -> Plan:
    try:
        plan: Plan = json.loads(os.getenv("MISFIRE_PLAN") or json.dumps(DEFAULT_PLAN))
        if plan["timeoutMs"] > 0 and plan["patienceMs"] > 0 and isinstance(plan["steps"], list):
            return plan
    except (ValueError, KeyError, TypeError):
        pass
    _refuse("MISFIRE_PLAN must be JSON with timeoutMs, patienceMs and steps. Or leave it unset.")


def _refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(2)
