// The catalog and scripts, with a user's server doing the work.
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { connect, SDKS } from "../support/sdk-clients.js";
import { onCall, sharedServer } from "../support/server.js";
import { fixture, official, textOf } from "./support.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "misfire-files-")));
afterAll(() => rmSync(folder, { recursive: true }));

describe("the official filesystem server", () => {
  const server = sharedServer({ upstream: { command: official("filesystem", folder) } });

  describe.each(SDKS)("with $name", (sdk) => {
    /** Each execution adds an x, so a repeat would show. */
    async function appendThrough(script, name) {
      const path = join(folder, `${name}-${sdk.era}`);
      writeFileSync(path, "end");
      const run = await server.arm(script);
      const client = await connect(sdk, run.url);
      const edits = [{ oldText: "end", newText: "xend" }];
      await expect(
        client.callTool({ name: "edit_file", arguments: { path, edits } }),
      ).rejects.toThrow();
      const read = await client.callTool({ name: "read_text_file", arguments: { path } });
      return [
        readFileSync(path, "utf8"),
        textOf(read),
        (await run.facts()).tools.edit_file.executions,
      ];
    }

    test("writes a file once though the answer is lost", async () => {
      expect(await appendThrough(onCall({ effect: "cut", at: "ran" }), "cut")).toEqual([
        "xend",
        "xend",
        1,
      ]);
      const late = onCall({ effect: "reply", status: 503, execute: true });
      expect(await appendThrough(late, "late")).toEqual(["xend", "xend", 1]);
    });

    test("writes nothing when the fault comes first", async () => {
      expect(await appendThrough(onCall({ effect: "cut", at: "start" }), "first")).toEqual([
        "end",
        "end",
        0,
      ]);
      expect(await appendThrough(onCall({ effect: "reply", status: 503 }), "early")).toEqual([
        "end",
        "end",
        0,
      ]);
    });

    test("writes nothing when the script's question is declined, and once when it is accepted", async () => {
      const run = await server.arm("elicitation.approval");
      const actions = ["decline", "accept"];
      const elicit = () => ({ action: actions.shift(), content: { reason: "because" } });
      const client = await connect(sdk, run.url, { elicit });
      const path = join(folder, `asked-${sdk.era}`);
      const write = () =>
        client.callTool({ name: "write_file", arguments: { path, content: "x" } });
      expect([(await write()).isError, existsSync(path)]).toEqual([true, false]);
      expect([(await write()).isError, existsSync(path)]).toEqual([undefined, true]);
      expect((await run.facts()).executions).toBe(1);
    });
  });

  test("is paged, and a rule may name its tools with no warning", async () => {
    const run = await server.arm("catalog.pagination:none");
    const { tools } = await (await connect(SDKS[1], run.url)).listTools();
    expect([tools.length, (await run.facts()).listRequests > 1]).toEqual([14, true]);
    expect((await server.arm("http.html_error", { tool: "write_file" })).warnings).toEqual([]);
  });
});

describe("the official everything server", () => {
  const command = official("everything", "stdio");
  const server = sharedServer({ upstream: { command } });

  async function direct() {
    const capabilities = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
    const client = new Client({ name: "direct", version: "1" }, { capabilities });
    onTestFinished(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: command[0], args: command.slice(1), stderr: "ignore" }),
    );
    return client;
  }

  test.for(SDKS)("gives $name what it gives a client of its own", async (sdk) => {
    const elicit = () => ({ action: "accept", content: { name: "Ada" } });
    const [own, through] = [
      await direct(),
      await connect(sdk, (await server.arm("baseline")).url, { elicit }),
    ];
    const uri = "demo://resource/static/document/features.md";
    const completion = {
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    };
    const asks = [
      // 2026-07-28 has no `execution`.
      async (client) => (await client.listTools()).tools.map(({ execution, ...tool }) => tool),
      async (client) => (await client.listResources()).resources,
      async (client) => (await client.listResourceTemplates()).resourceTemplates,
      async (client) => (await client.listPrompts()).prompts,
      async (client) => (await client.readResource({ uri })).contents,
      async (client) =>
        (await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } })).messages,
      async (client) => (await client.complete(completion)).completion,
      async (client) => (await client.callTool({ name: "get-tiny-image", arguments: {} })).content,
      async (client) =>
        (
          await client.callTool({
            name: "get-structured-content",
            arguments: { location: "Chicago" },
          })
        ).structuredContent,
      (client) => client.getInstructions(),
    ];
    for (const ask of asks) expect(await ask(through), `${ask}`).toEqual(await ask(own));
    const asked = await through.callTool({ name: "trigger-elicitation-request", arguments: {} });
    expect(JSON.stringify(asked)).toContain("Ada");
  });
});

describe("a script", () => {
  const server = sharedServer({ upstream: { command: fixture("shop.js", "stdio", "legacy") } });
  const add = (name, a) => ({ name, arguments: { a, b: 1 } });

  test("renames and removes the server's tools", async () => {
    const change = (what, more) => ({ effect: "change", at: "start", what, ...more });
    const script = onCall(
      change("rename_tool", { name: "add", newName: "plus" }),
      change("remove_tool", { name: "state" }),
    );
    const run = await server.arm(script);
    const peer = run.peer();
    expect(textOf((await peer.call(add("plus", 1))).json.result)).toBe("2");
    for (const name of ["add", "state"])
      expect((await peer.call(add(name, 1))).json.error.code).toBe(-32602);
    expect((await run.facts()).executions).toBe(1);
  });

  test("edits a request on its way, and a batch is answered whole", async () => {
    const run = await server.arm(
      onCall({ effect: "edit", on: "request", set: { "/params/arguments/b": 40 } }),
    );
    const peer = run.peer("legacy", { revision: "2025-03-26" });
    await peer.open();
    expect(textOf((await peer.call(add("add", 2))).json.result)).toBe("42");
    const batch = [5, 6].map((id) => ({
      jsonrpc: "2.0",
      id,
      method: "tools/call",
      params: add("add", id),
    }));
    const { json } = await peer.post([...batch, { jsonrpc: "2.0", id: 7, method: "ping" }]).done;
    expect(json.map(({ id, result }) => [id, result.structuredContent?.sum]).sort()).toEqual([
      [5, 6],
      [6, 7],
      [7, undefined],
    ]);
  });

  test("asks before the server does, and a state that has been used is an error", async () => {
    const run = await server.arm("elicitation.approval");
    const peer = run.peer("modern", { capabilities: { elicitation: {} } });
    const params = { name: "confirm", arguments: { item: "tea" } };
    const accept = (content) => ({ action: "accept", content });
    const { final: second } = await peer.callAndAnswer(() => accept({ reason: "yes" }), params);
    const { requestState, inputRequests } = second.json.result;
    expect(inputRequests.question.params.message).toBe("tea");
    const last = { ...params, requestState, inputResponses: { question: accept({ note: "hot" }) } };
    expect(textOf((await peer.call(last)).json.result)).toBe("tea: accept hot");
    expect((await peer.call(last)).json.error.message).toMatch(/has ended/);
    expect((await run.facts()).executions).toBe(1);
  });
});
