// Each rule is broken by one client and kept by a near twin, and only the first is marked.
import { describe, expect, test } from "vitest";
import { MISTAKES, mistakeSpec } from "../../core/mistakes.ts";
import { sharedAccount } from "../support/account.js";
import { discover } from "../support/oauth.js";
import { pause, peer, TOOL, until } from "../support/peer.js";
import { connect, SDKS } from "../support/sdk-clients.js";
import { onCall } from "../support/server.js";
import { beginTask, TASK_CAPABILITIES } from "../support/tasks.js";
import { exchange } from "../support/wire.js";

const server = sharedAccount();
const SESSIONS = "session.healthy";
const META = "io.modelcontextprotocol/";
const ROOTS = { server: { ask: { kind: "roots" } } };
const NO_ROOTS = { question: { roots: [] } };

async function opened(run, options) {
  const client = run.peer("legacy", options);
  await client.open();
  await client.notify("notifications/initialized");
  return client;
}

/** A request with exactly these headers beside the usual two. */
const post = (run, message, headers) =>
  exchange(run.url, {
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });

async function firstLeg(run) {
  const client = run.peer("modern", { capabilities: { roots: {} } });
  const { json, id } = await client.call();
  return { client, id, next: { requestState: json.result.requestState, inputResponses: NO_ROOTS } };
}

const answering = (capabilities, answer) => (run, wrong) =>
  run.peer("modern", { capabilities }).callAndAnswer((question) => answer(wrong, question));

async function registered(run, metadata) {
  await run.peer().open();
  const oauth = await discover(run.url);
  await oauth.register({ application_type: "native", ...metadata });
  return oauth;
}

const authorizing = (mistaken) => async (run, wrong) =>
  fetch((await registered(run)).authorizeUrl(wrong ? mistaken : {}), { redirect: "manual" });

/** Each plays a client that makes the mistake if `wrong`, and otherwise none. */
const PLAYS = {
  incomplete_accept: [
    "baseline",
    (run, wrong) => run.peer("modern", wrong ? { headers: { accept: "*/*" } } : {}).call(),
  ],
  added_slash: ["baseline", (run, wrong) => peer(`${run.url}${wrong ? "/" : "?to=/"}`).call()],
  not_json_rpc: ["baseline", (run, wrong) => post(run, { id: wrong ? 1.5 : 1, method: "ping" })],
  batch: [
    "baseline",
    (run, wrong) =>
      run
        .peer("legacy", { revision: wrong ? "2025-11-25" : "2025-03-26" })
        .post([{ jsonrpc: "2.0", id: 1, method: "ping" }]).done,
  ],
  notification_with_id: [
    "baseline",
    async (run, wrong) =>
      (await opened(run))[wrong ? "request" : "notify"]("notifications/roots/list_changed"),
  ],
  reused_id: [
    { server: { sessions: true }, ...onCall({ effect: "reply", status: 503 }) },
    async (run, wrong) => {
      const [client, other] = [await opened(run), await opened(run)];
      // The first gets 503, after which its id may come again.
      for (const sender of [client, client, wrong ? client : other])
        await sender.call({}, { id: 9 });
    },
  ],
  stray_response: [
    "ask.ping",
    async (run, wrong) => {
      const client = await opened(run);
      const call = client.beginCall();
      await until(() => call.messages.length > 0);
      await client.reply(wrong ? call.id : call.messages[0].id, {});
    },
  ],
  posted_response: [
    "baseline",
    (run, wrong) => run.peer(wrong ? "modern" : "legacy").reply("misfire-1", {}),
  ],
  missing_version_header: [
    "baseline",
    async (run, wrong) => {
      await opened(run, { revision: wrong ? "2025-06-18" : "2025-03-26" });
      await post(run, { id: 2, method: "tools/list" });
    },
  ],
  wrong_version_header: [
    SESSIONS,
    async (run, wrong) =>
      (await opened(run)).call(
        {},
        { headers: wrong ? { "mcp-protocol-version": "2025-06-18" } : {} },
      ),
  ],
  header_mismatch: [
    "baseline",
    (run, wrong) => run.peer().call({}, { headers: wrong ? { "mcp-name": "other" } : {} }),
  ],
  missing_meta: [
    "baseline",
    (run, wrong) =>
      run.peer().call({ _meta: wrong ? { [`${META}clientCapabilities`]: undefined } : {} }),
  ],
  missing_client_info: [
    "baseline",
    (run, wrong) => run.peer().call({ _meta: wrong ? { [`${META}clientInfo`]: undefined } : {} }),
  ],
  bad_meta_key: [
    "baseline",
    (run, wrong) => run.peer().call({ _meta: { [wrong ? "_private" : "com.example/a_b"]: 1 } }),
  ],
  no_initialize: [
    "baseline",
    async (run, wrong) =>
      // A client of the current run may have initialized in an earlier one.
      peer(wrong ? run.url : (await server.api.use({ scenario: "baseline" })).url, "legacy").call(),
  ],
  invented_version: [
    "baseline",
    (run, wrong) =>
      run.peer("legacy").request("initialize", {
        protocolVersion: wrong ? "1.0.0" : "2024-11-05",
        capabilities: {},
        clientInfo: { name: "old", version: "1.0.0" },
      }),
  ],
  declared_without_handler: [
    "ask.sampling",
    async (run, wrong) => {
      const client = await opened(run, { capabilities: { sampling: {} } });
      const call = client.beginCall();
      await until(() => call.messages.length > 0);
      const error = { code: wrong ? -32601 : -1, message: "No" };
      await client.post({ jsonrpc: "2.0", id: call.messages[0].id, error }).done;
      await call.done;
    },
  ],
  early_request: [
    { rules: [{ when: { method: "open" }, do: [{ effect: "wait", ms: 60_000 }] }] },
    async (run, wrong) => {
      const client = run.peer("legacy");
      client.open();
      await until(async () => (await run.facts()).handshakes === 1);
      await client.request(wrong ? "tools/list" : "ping");
    },
  ],
  never_initialized: [
    SESSIONS,
    async (run, wrong) => {
      const client = run.peer("legacy");
      await client.open();
      await client.call();
      if (!wrong) await client.notify("notifications/initialized");
    },
  ],
  unoffered_capability: [
    "baseline",
    async (run, wrong) =>
      (await opened(run)).request(`resources/${wrong ? "subscribe" : "read"}`, {
        uri: "test://resources/valid",
      }),
  ],
  removed_feature: [
    "baseline",
    (run, wrong) => run.peer(wrong ? "modern" : "legacy").request("ping"),
  ],
  missing_session_id: [
    SESSIONS,
    async (run, wrong) => {
      const client = await opened(run);
      if (wrong) client.session = undefined;
      await client.call();
    },
  ],
  stale_session_id: [
    "session.expired",
    async (run, wrong) => {
      const client = await opened(run);
      await client.call();
      if (!wrong) client.session = undefined;
      const clientInfo = { name: "again", version: "1" };
      await client.request("initialize", {
        protocolVersion: "2025-11-25",
        capabilities: {},
        clientInfo,
      });
    },
  ],
  silent_hang_up: [
    onCall({ effect: "wait", ms: 60_000 }),
    async (run, wrong) => {
      const client = await opened(run);
      const call = client.beginCall();
      await until(async () => (await run.facts()).calls === 1);
      call.close();
      await until(async () => (await run.facts()).cancelled);
      await client.call();
      if (!wrong) await client.notify("notifications/cancelled", { requestId: call.id });
    },
  ],
  cancelled_initialize: [
    { rules: [{ when: { method: "open" }, do: [{ effect: "wait", ms: 60_000 }] }] },
    async (run, wrong) => {
      const client = run.peer("legacy");
      client.open();
      await until(async () => (await run.facts()).handshakes === 1);
      if (wrong) await client.notify("notifications/cancelled", { requestId: 1 });
      else client.exchanges[0].close();
    },
  ],
  cancelled_unknown_id: [
    SESSIONS,
    async (run, wrong) => {
      const client = await opened(run);
      await client.notify("notifications/cancelled", { requestId: 7 });
      await client.call({}, { id: wrong ? "7" : 7 });
    },
  ],
  early_resume: [
    "stream.resume",
    async (run, wrong) => {
      const client = await opened(run);
      const [{ id }] = (await client.call()).events;
      if (!wrong) await pause(50);
      await client.http("GET", { "last-event-id": id }).done;
    },
    (wrong) => ({ retryMs: wrong ? 60_000 : 50 }),
  ],
  bad_progress_token: [
    { server: { sessions: true }, ...onCall({ effect: "wait", ms: 60_000 }) },
    async (run, wrong) => {
      const client = await opened(run);
      client.beginCall({ _meta: { progressToken: 1 } });
      await until(async () => (await run.facts()).calls === 1);
      await client.call({ _meta: { progressToken: wrong ? 1 : 2 } });
    },
  ],
  wrong_state: [
    ROOTS,
    async (run, wrong) => {
      const { client, next } = await firstLeg(run);
      await client.call({ ...next, ...(wrong && { arguments: { message: "another call" } }) });
    },
  ],
  same_id_on_next_leg: [
    ROOTS,
    async (run, wrong) => {
      const { client, next, id } = await firstLeg(run);
      await client.call(next, wrong ? { id } : {});
    },
  ],
  unanswered_input: [
    ROOTS,
    async (run, wrong) => {
      const { client, next } = await firstLeg(run);
      await client.call({ ...next, ...(wrong && { inputResponses: {} }) });
    },
  ],
  invalid_form_answer: [
    "elicitation.approval",
    answering({ elicitation: {} }, (wrong) => ({
      action: "accept",
      content: { reason: wrong ? 5 : "" },
    })),
  ],
  opened_without_consent: [
    "elicitation.url_mode",
    answering({ elicitation: { url: {} } }, async (wrong, { params }) => {
      await fetch(params.url);
      return { action: wrong ? "decline" : "accept" };
    }),
  ],
  bad_root: [
    "ask.roots",
    answering({ roots: {} }, (wrong) => ({ roots: [{ uri: wrong ? "/home" : "file:///home" }] })),
  ],
  bad_sample: [
    "ask.sampling",
    answering({ sampling: {} }, (wrong) => ({
      model: "none",
      ...(!wrong && { role: "assistant", content: { type: "text", text: "yes" } }),
    })),
  ],
  invented_cursor: [
    "catalog.pagination",
    async (run, wrong) => {
      await run.peer().request("tools/list");
      await run.peer().request("tools/list", { cursor: wrong ? "page-3" : "page-2" });
    },
  ],
  no_pkce: ["oauth.healthy", authorizing({ code_challenge_method: "plain" })],
  missing_resource: ["oauth.healthy", authorizing({ resource: undefined })],
  wrong_resource: ["oauth.healthy", authorizing({ resource: "https://other.invalid/mcp" })],
  missing_state: ["oauth.healthy", authorizing({ state: undefined })],
  bad_redirect_uri: ["oauth.healthy", authorizing({ redirect_uri: "http://127.0.0.1:1/other" })],
  missing_application_type: [
    "oauth.healthy",
    (run, wrong) => registered(run, wrong ? { application_type: undefined } : {}),
  ],
  unregistered_grant: [
    "oauth.healthy",
    async (run, wrong) => {
      const oauth = await registered(
        run,
        wrong ? {} : { grant_types: ["authorization_code", "refresh_token"] },
      );
      await oauth.refresh(await oauth.signIn());
    },
  ],
  wrong_client_authentication: [
    "oauth.healthy",
    async (run, wrong) => {
      const oauth = await registered(run, {
        token_endpoint_auth_method: `client_secret_${wrong ? "basic" : "post"}`,
      });
      await oauth.redeem((await oauth.authorize()).code, {
        client_secret: oauth.client.client_secret,
      });
    },
  ],
  missing_token: [
    { server: { sessions: true, oauth: {} } },
    async (run, wrong) => {
      const { access_token } = await (await registered(run)).signIn();
      const client = await opened(run, { headers: { authorization: `Bearer ${access_token}` } });
      await client.http("DELETE", wrong ? { authorization: "" } : {}).done;
    },
  ],
  token_in_query: [
    "oauth.healthy",
    (run, wrong) => peer(`${run.url}?${wrong ? "access_token" : "other"}=x`).call(),
  ],
  unfilled_default: [
    "elicitation.form:defaults",
    answering({ elicitation: {} }, (wrong, { params }) => {
      const fields = Object.entries(params.requestedSchema.properties).slice(wrong ? 1 : 0);
      const content = Object.fromEntries(fields.map(([name, field]) => [name, field.default]));
      return { action: "accept", content };
    }),
  ],
  early_poll: [
    { server: { tasks: { workMs: "forever", pollIntervalMs: 60_000 } } },
    async (run, wrong) => {
      const task = await beginTask(run.peer("modern", { capabilities: TASK_CAPABILITIES }));
      for (let polls = wrong ? 3 : 2; polls > 0; polls--) await task.get();
    },
  ],
  cancelled_task_by_notice: [
    "tasks.lifecycle:endless",
    async (run, wrong) => {
      const client = await opened(run);
      const task = await beginTask(client);
      const requestId = client.exchanges.at(-1).id;
      // Without a poll, the notice may have crossed the handle on its way.
      if (wrong) await task.get();
      await client.notify("notifications/cancelled", { requestId });
    },
  ],
  unlisted_offline_access: [
    "oauth.healthy",
    async (run, wrong) => {
      const oauth = await registered(run);
      await oauth.metadata();
      await oauth.authorize({ scope: wrong ? "mcp offline_access" : "mcp" });
    },
  ],
  other_issuers_client: [
    "oauth.issuer_change",
    async (run, wrong) => {
      const old = await registered(run);
      await old.call(await old.signIn());
      const moved = await registered(run);
      const { client_id } = (wrong ? old : moved).client;
      await fetch(moved.authorizeUrl({ client_id }), { redirect: "manual" });
    },
  ],
  foreign_token: [
    "oauth.healthy",
    async (run, wrong) => {
      const issuer = wrong ? await server.arm("oauth.healthy") : run;
      await (await discover(run.url)).call(await (await registered(issuer)).signIn());
    },
  ],
};

test("every mistake is played", () => {
  expect(Object.keys(PLAYS).sort()).toEqual(Object.keys(MISTAKES).sort());
});

describe.concurrent.each(Object.entries(PLAYS))("%s", (code, [what, play, params]) => {
  test("is noted on one row, in the facts, and in the story with its clause", async () => {
    const run = await server.arm(what, params?.(true));
    await play(run, true);
    expect((await run.facts()).mistakes).toEqual({ [code]: 1 });
    expect((await run.rows()).flatMap(({ mistakes }) => mistakes)).toEqual([code]);
    const { revision } = (await run.rows()).find(({ mistakes }) => mistakes.length > 0);
    expect(await run.story()).toContain(
      `${MISTAKES[code].title}, once (${mistakeSpec(code, revision)})`,
    );
    await run.end();
  });

  test("is not noted of its innocent twin", async () => {
    const run = await server.arm(what, params?.(false));
    await play(run, false);
    const current = code === "no_initialize" && (await server.api.run("current"));
    expect((current.facts ?? (await run.facts())).mistakes).toEqual({});
    expect((await run.rows()).flatMap(({ mistakes }) => mistakes)).toEqual([]);
    await run.end();
  });
});

test.each(SDKS)("two $name clients that call at once on one run make no mistake", async (sdk) => {
  for (const scenario of ["baseline", "catalog.mutation", "catalog.pagination"]) {
    const run = await server.arm(scenario);
    const clients = await Promise.all([connect(sdk, run.url), connect(sdk, run.url)]);
    const visit = (client) => [
      client.listTools(),
      client.callTool({ name: TOOL }),
      client.callTool({ name: TOOL }),
    ];
    await Promise.all(clients.flatMap(visit));
    expect(await run.facts()).toMatchObject({ executions: 4, retries: 0 });
    expect((await run.facts()).mistakes).toEqual({});
  }
});

test("a registration that may be a legacy client's is not held to the modern rules", async () => {
  for (const revisions of [["2026-07-28"], ["2025-11-25", undefined]]) {
    const run = await server.arm("oauth.healthy");
    for (const revision of revisions) await run.peer(revision && "legacy", { revision }).open();
    await (await discover(run.url)).register({ application_type: undefined });
    expect((await run.facts()).mistakes).not.toHaveProperty("missing_application_type");
  }
});

test("a token is missed on notifications/initialized, though there is no session", async () => {
  const run = await server.arm("oauth.healthy");
  const { access_token } = await (await registered(run)).signIn();
  await opened(run, { headers: { authorization: `Bearer ${access_token}` } });
  expect((await run.facts()).mistakes).toEqual({});
  await run.peer("legacy").notify("notifications/initialized");
  expect((await run.facts()).mistakes).toEqual({ missing_token: 1 });
});

test("a bare GET that only fetches the OAuth challenge is no mistake, and is one elsewhere", async () => {
  const mistakesIn = async (scenario) => {
    const run = await server.arm(scenario);
    await exchange(run.url, { method: "GET", headers: { accept: "*/*" } });
    return (await run.rows()).flatMap(({ mistakes }) => mistakes);
  };
  expect(await mistakesIn("oauth.healthy")).toEqual([]);
  expect(await mistakesIn("baseline")).toEqual(["incomplete_accept"]);
});
