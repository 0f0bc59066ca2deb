// Each API of the stand-in model, through its maker's own client library.
import { gzipSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { isWrappedError } from "../../cli/agents/model/content.ts";
import { startModel } from "../../cli/agents/model/server.ts";
import { planOf } from "../../core/plan.ts";

const SCHEMA = { type: "object", properties: { id: { type: "number" } } };
const NAME = "shop__get_order";
const PNG = "iVBORw0KGgo=";
const TEXT = { type: "text", text: "no such order" };
const IMAGE = { type: "media", mimeType: "image/png", data: PNG };

async function modelFor(options) {
  const calls = [1, 2].map((id) => ({ tool: "get_order", arguments: { id } }));
  const hide = (text) => text.replaceAll("s3cret", "<key>");
  const model = await startModel({ plan: planOf([{ do: "call", calls }]), hide, ...options });
  onTestFinished(model.stop);
  return model;
}
const openai = ({ url }) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "made-up", maxRetries: 0 });

/** Each answers every call with a text and an image, as an error if it can. */
const CONVERSATIONS = {
  async "Chat Completions"(model, streamed) {
    const { completions } = openai(model).chat;
    const tools = [{ type: "function", function: { name: NAME, parameters: SCHEMA } }];
    const messages = [{ role: "user", content: "Go" }];
    const ask = async (body = { model: "m", tools, messages }) => {
      const whole = streamed
        ? completions.stream(body).finalChatCompletion()
        : completions.create(body);
      return (await whole).choices[0].message;
    };
    const first = await ask();
    messages.push(
      first,
      ...first.tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: TEXT.text })),
      {
        role: "user",
        content: [{ type: "image_url", image_url: { url: `data:image/png;base64,${PNG}` } }],
      },
    );
    const calls = first.tool_calls.map((it) => [
      it.function.name,
      JSON.parse(it.function.arguments),
    ]);
    return { calls, last: (await ask()).content };
  },

  async Responses(model, streamed) {
    const { responses } = openai(model);
    const tools = [{ type: "function", name: NAME, parameters: SCHEMA }];
    const ask = (input, more) => {
      const body = { model: "m", tools, input, ...more };
      return streamed ? responses.stream(body).finalResponse() : responses.create(body);
    };
    const first = await ask("Go");
    const output = [
      { type: "input_text", text: TEXT.text },
      { type: "input_image", image_url: `data:image/png;base64,${PNG}` },
    ];
    const last = await ask(
      first.output.map(({ call_id }) => ({ type: "function_call_output", call_id, output })),
      { previous_response_id: first.id },
    );
    const calls = first.output.map((it) => [it.name, JSON.parse(it.arguments)]);
    return { calls, last: last.output[0].content[0].text };
  },

  async "Anthropic Messages"({ url }, streamed) {
    const client = new Anthropic({
      baseURL: url,
      apiKey: "made-up",
      authToken: null,
      maxRetries: 0,
    });
    const messages = [{ role: "user", content: "Go" }];
    const body = {
      model: "m",
      max_tokens: 9,
      tools: [{ name: NAME, input_schema: SCHEMA }],
      messages,
    };
    const ask = () =>
      streamed ? client.messages.stream(body).finalMessage() : client.messages.create(body);
    expect(await client.messages.countTokens(body)).toMatchObject({ input_tokens: 1 });
    const first = await ask();
    const content = [
      TEXT,
      { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
    ];
    const results = first.content.map(({ id }) => ({
      type: "tool_result",
      tool_use_id: id,
      is_error: true,
      content,
    }));
    messages.push(
      { role: "assistant", content: first.content },
      { role: "user", content: results },
    );
    return {
      calls: first.content.map((it) => [it.name, it.input]),
      last: (await ask()).content[0].text,
    };
  },

  async Gemini({ url }, streamed) {
    const client = new GoogleGenAI({
      apiKey: "made-up",
      vertexai: false,
      httpOptions: { baseUrl: url },
    });
    const tools = [{ functionDeclarations: [{ name: NAME, parametersJsonSchema: SCHEMA }] }];
    const chat = client.chats.create({ model: "m", config: { tools } });
    const ask = async (message) =>
      streamed
        ? (await Array.fromAsync(await chat.sendMessageStream({ message }))).at(-1)
        : chat.sendMessage({ message });
    const { functionCalls } = await ask("Go");
    const parts = [{ inlineData: { mimeType: "image/png", data: PNG } }];
    const last = await ask(
      functionCalls.map(({ name }) => ({
        functionResponse: { name, response: { error: TEXT.text }, parts },
      })),
    );
    return { calls: functionCalls.map((it) => [it.name, it.args]), last: last.text };
  },
};

describe.each(Object.entries(CONVERSATIONS))("%s", (name, converse) => {
  test.each([false, true])(
    "follows a plan and keeps what it is told, streamed: %s",
    async (streamed) => {
      const model = await modelFor();
      expect(await converse(model, streamed)).toEqual({
        calls: [
          [NAME, { id: 1 }],
          [NAME, { id: 2 }],
        ],
        last: "Done.",
      });
      const answer = {
        told: [TEXT, IMAGE],
        flagged: ["Anthropic Messages", "Gemini"].includes(name),
      };
      expect(model.heard()).toMatchObject({
        api: { name, flagsErrors: answer.flagged },
        model: "m",
        finished: true,
        steps: [{ names: [NAME] }, answer, answer],
      });
    },
  );
});

test("an answer that is only an error's text in an object counts as flagged", () => {
  const answers = [
    '{"error":"0 \\"orders\\""}',
    '{"error":"", "orders":[]}',
    '{"error":null}',
    "error",
  ];
  expect(answers.map(isWrappedError)).toEqual([true, false, false, false]);
});

describe("finding the tool", () => {
  const fn = (name, ...parameters) => ({
    type: "function",
    name,
    parameters: { properties: Object.fromEntries(parameters.map((it) => [it, {}])) },
  });
  const ask = async (model, tools, input = "Go") =>
    (await openai(model).responses.stream({ model: "m", tools, input }).finalResponse()).output[0];
  const answer = ({ call_id, type }, output) => [{ type: `${type}_output`, call_id, output }];

  test.each(["get_order", "mcp__shop__get_order", "shop-get-order", "shopGetOrder"])(
    "as %s",
    async (name) => {
      const tools = [fn("get_orders"), fn(`other_server_entirely_${name}`), fn(name)];
      expect(await ask(await modelFor(), tools)).toMatchObject({ name });
    },
  );

  test("in a namespace, and not among the agent's own", async () => {
    const tools = [
      fn("get_order"),
      { type: "namespace", name: "mcp__shop", tools: [fn("get_order")] },
    ];
    const call = await ask(await modelFor({ server: "shop" }), tools);
    expect(call).toMatchObject({ name: "get_order", namespace: "mcp__shop" });
  });

  test("the agent's own tool of that name is never called in its place", async () => {
    const model = await modelFor({ server: "shop" });
    expect(await ask(model, [fn("get_order")])).toMatchObject({ type: "message" });
    expect(model.heard().steps).toMatchObject([{ missing: "get_order" }]);
  });

  test("behind a search and a dispatcher", async () => {
    const model = await modelFor();
    const tools = [fn("tool_search", "query"), fn("tool_call", "name", "arguments")];
    const search = await ask(model, tools, `Deferred:\n${NAME}.`);
    expect(JSON.parse(search.arguments)).toEqual({ query: `select:${NAME}` });
    const call = await ask(model, tools, answer(search, `Loaded ${NAME}`));
    expect([call.name, JSON.parse(call.arguments)]).toEqual([
      "tool_call",
      { name: NAME, arguments: { id: 1 } },
    ]);
  });

  test("behind the API's own search", async () => {
    const model = await modelFor();
    const tools = [{ type: "tool_search", execution: "client" }];
    const { type, call_id } = await ask(model, tools);
    expect(type).toBe("tool_search_call");
    const found = [{ type: "tool_search_output", call_id, tools: [fn(NAME)] }];
    expect(await ask(model, tools, found)).toMatchObject({ type: "function_call", name: NAME });
  });

  test("in code mode, where it is named nowhere", async () => {
    const model = await modelFor();
    const tools = [{ type: "custom", name: "exec" }];
    const run = ({ input }) => {
      const script = new (async () => {}).constructor("tools", "text", input);
      return new Promise((text) =>
        script({ shell() {}, [NAME]: async ({ id }) => `order ${id}` }, text),
      );
    };
    const search = await ask(model, tools);
    expect(await run(await ask(model, tools, answer(search, await run(search))))).toBe("order 1");
  });

  test("a side request and a request that is sent again do not move the plan on", async () => {
    const model = await modelFor();
    expect(await ask(model, [], "Give a title")).toMatchObject({ type: "message" });
    const first = await ask(model, [fn(NAME)]);
    expect(await ask(model, [fn(NAME)])).toEqual(first);
    expect(await ask(model, [fn(NAME)], "Note what to remember")).toMatchObject({
      type: "message",
    });
    expect(model.heard()).toMatchObject({
      finished: false,
      steps: [{ names: [NAME] }, ...[1, 2].map((id) => ({ call: { arguments: { id } } }))],
    });
  });
});

describe("a conversation of an unusual shape", () => {
  const post = async ({ url }, path, body, headers) => {
    const sent = Buffer.isBuffer(body) ? body : JSON.stringify(body);
    return (await fetch(url + path, { method: "POST", body: sent, headers })).json();
  };
  const OPENING = { role: "user", content: "Go" };
  const tools = [{ type: "function", function: { name: NAME, parameters: SCHEMA } }];
  const chat = async (model, messages, more) =>
    (await openai(model).chat.completions.create({ model: "m", tools, messages, ...more }))
      .choices[0].message;
  const answer = ({ id }, index) => ({ role: "tool", tool_call_id: id, content: `order ${index}` });
  const answered = (...texts) => ({
    finished: true,
    steps: [{ names: [NAME] }, ...texts.map((text) => ({ told: [{ type: "text", text }] }))],
  });

  test("Gemini's fields in snake case", async () => {
    const model = await modelFor();
    const tools = [{ function_declarations: [{ name: NAME, parameters_json_schema: SCHEMA }] }];
    const ask = async (contents, more) =>
      (await post(model, "/v1beta/models/m:generateContent", { tools, contents, ...more }))
        .candidates[0].content.parts;
    const opening = { role: "user", parts: [{ text: "Go" }] };
    const noCalls = { tool_config: { function_calling_config: { mode: "NONE" } } };
    expect(await ask([opening], noCalls)).toEqual([{ text: "Done." }]);

    const calls = (await ask([opening])).map(({ functionCall: { name, args } }) => ({
      name,
      args,
    }));
    const image = { inline_data: { mime_type: "image/png", data: PNG } };
    const responses = calls.map(({ name }) => ({
      function_response: { name, response: { error: TEXT.text } },
    }));
    await ask([
      opening,
      { role: "model", parts: calls.map((call) => ({ function_call: call })) },
      { role: "user", parts: [...responses, image] },
    ]);
    const told = { told: [TEXT, IMAGE], flagged: true };
    expect(model.heard()).toMatchObject({ finished: true, steps: [{ names: [NAME] }, told, told] });
  });

  test('tool_choice "none" gets words, and the call comes once it is allowed', async () => {
    const steps = [1, 2].map((id) => ({
      do: "call",
      calls: [{ tool: "get_order", arguments: { id } }],
    }));
    const model = await modelFor({ plan: planOf(steps) });
    const messages = [OPENING];
    for (const index of [0, 1]) {
      expect(await chat(model, messages, { tool_choice: "none" })).not.toHaveProperty("tool_calls");
      const turn = await chat(model, messages);
      messages.push(turn, answer(turn.tool_calls[0], index));
    }
    await chat(model, messages, { tool_choice: "none" });
    expect(model.heard()).toMatchObject(answered("order 0", "order 1"));
  });

  test("an assistant's prefill after the results", async () => {
    const model = await modelFor();
    const ask = (...messages) =>
      post(model, "/v1/messages", {
        model: "m",
        tools: [{ name: NAME, input_schema: SCHEMA }],
        messages: [OPENING, ...messages, { role: "assistant", content: "Let me see:" }],
      });
    const { content } = await ask();
    const results = content.map(({ id }, index) => ({
      type: "tool_result",
      tool_use_id: id,
      content: `order ${index}`,
    }));
    await ask({ role: "assistant", content }, { role: "user", content: results });
    expect(model.heard()).toMatchObject(answered("order 0", "order 1"));
  });

  test("a body in gzip, and one that only claims to be", async () => {
    const model = await modelFor();
    const body = Buffer.from(JSON.stringify({ model: "m", tools, messages: [OPENING] }));
    const ask = (bytes) =>
      post(model, "/v1/chat/completions", bytes, { "content-encoding": "gzip" });
    expect((await ask(body)).error.message).toContain("incorrect header check");
    expect((await ask(gzipSync(body))).choices[0].message.tool_calls).toHaveLength(2);
  });

  test.each(["system", "developer"])(
    "a trailing %s message is no part of a result",
    async (role) => {
      const model = await modelFor();
      const turn = await chat(model, [OPENING]);
      const reminder = { role, content: "Be brief" };
      await chat(model, [OPENING, turn, ...turn.tool_calls.map(answer), reminder]);
      expect(model.heard()).toMatchObject(answered("order 0", "order 1"));
    },
  );

  test.each([
    ["their order", (pairs) => pairs],
    ["another order", (pairs) => pairs.toReversed()],
  ])("parallel calls that are answered in separate pairs, in %s", async (_, ordered) => {
    const model = await modelFor();
    const pairs = (await chat(model, [OPENING])).tool_calls.map((call, index) => [
      { role: "assistant", tool_calls: [call] },
      answer(call, index),
    ]);
    await chat(model, [OPENING, ...ordered(pairs).flat()]);
    expect(model.heard()).toMatchObject(answered("order 0", "order 1"));
  });
});

test("a secret is noted, and not kept", async () => {
  const model = await modelFor();
  await openai(model).responses.create({ model: "m", input: "Cannot reach /mcp/s3cret today" });
  expect(model.heard().leak).toBe("Cannot reach /mcp/<key> today");
});

test("a huge request is refused, with the limit", async () => {
  const model = await modelFor();
  const body = Buffer.alloc(2 ** 27 + 1);
  const response = await fetch(`${model.url}/v1/responses`, { method: "POST", body });
  expect([response.status, await response.text()]).toEqual([
    413,
    expect.stringContaining("128 MiB"),
  ]);
  expect(model.heard().refused).toContain("128 MiB");
});

test("a request of another API is told which ones there are", async () => {
  const model = await modelFor();
  await expect(openai(model).embeddings.create({ model: "m", input: "" })).rejects.toThrow(
    /404 .*\/v1\/responses/,
  );
  expect(model.heard().refused).toBe("POST /v1/embeddings");
});
