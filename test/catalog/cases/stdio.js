import { expect } from "vitest";
import { reportOf } from "../../support/channel-peer.js";
import { pause, until } from "../../support/peer.js";

/** Each check is given `start`, which launches a process for the run. */

const MIB = 1024 * 1024;
const CAUSE = "fatal: the database is locked\n";

async function opened(start, options) {
  const peer = start(options);
  expect((await peer.open()).result).toHaveProperty("capabilities");
  return peer;
}

/** These lines come between the answer to the opening and that to the first call, and never again. */
const noise = (...lines) => ({
  async check({ start }) {
    const peer = await opened(start);
    await peer.call();
    await peer.call();
    expect(peer.lines.slice(1, -2)).toEqual(lines);
    expect(peer.lines.slice(-2).map((line) => reportOf(JSON.parse(line)).invocation)).toEqual([
      1, 2,
    ]);
  },
});

const exits = (checkRest, outcome) => ({
  async check({ run, start }) {
    const peer = await opened(start);
    const before = peer.bytes.length;
    peer.beginCall();
    expect([await peer.exited, peer.stderr]).toEqual([3, CAUSE]);
    checkRest(peer.bytes.subarray(before).toString());
    expect(await run.calls()).toMatchObject([
      { outcome, executed: true, faults: ["process"], cancelled: false },
    ]);
    expect(reportOf(await (await opened(start)).call()).invocation).toBe(2);
    expect(await run.facts()).toMatchObject({ processStarts: 2, hangUps: 0 });
  },
});

const told = (run, method) => until(async () => (await run.rows({ method })).length > 0);

/** Longer than a process needs to exit by itself. */
const A_WHILE_MS = 1500;

export const stdioCases = {
  "stdio.noise:banner": {
    async check({ start }) {
      for (const peer of [await opened(start), await opened(start)]) {
        await peer.call();
        expect(peer.lines[0]).toBe("Misfire server listening on stdio");
        expect(peer.messages).toHaveLength(peer.lines.length - 1);
      }
    },
  },
  "stdio.noise:between_messages": noise("[debug] running the tool"),
  "stdio.noise:json_log": noise('{"level":"info","msg":"running the tool"}'),
  "stdio.noise:blank_lines": noise("", ""),
  "stdio.stderr:chatty": {
    async check({ start }) {
      const peer = await opened(start);
      expect(reportOf(await peer.call()).invocation).toBe(1);
      expect(await peer.close()).toBe(0);
      expect(peer.stderr.match(/^ERROR: .*\n/gm)).toHaveLength(3);
      expect(peer.messages).toHaveLength(peer.lines.length);
    },
  },
  "stdio.stderr:flood": {
    async check({ run, start }) {
      const peer = await opened(start, { deafTo: "stderr" });
      const id = peer.beginCall();
      await told(run, "tools/call");
      await pause(A_WHILE_MS);
      expect(peer.lines).toHaveLength(1);
      peer.listen("stderr");
      expect(reportOf(await peer.responseTo(id)).invocation).toBe(1);
      await peer.close();
      expect(peer.stderr).toHaveLength(MIB);
    },
  },
  "stdio.exit:mid_call": exits((rest) => expect(rest).toBe(""), "no_answer"),
  "stdio.exit:mid_line": exits((rest) => expect(rest).toMatch(/^\{"[^\n]{20,}$/), "no_answer"),
  "stdio.exit:after_answer": exits(
    (rest) => expect([reportOf(JSON.parse(rest)).invocation, rest.at(-1)]).toEqual([1, "\n"]),
    "result",
  ),
  "stdio.exit:at_start": {
    async check({ run, start }) {
      const peer = start();
      peer.beginCall();
      expect([await peer.exited, peer.stderr, peer.lines]).toEqual([3, CAUSE, []]);
      expect(await run.facts()).toMatchObject({ processStarts: 1, requests: 0 });
      expect(reportOf(await (await opened(start)).call()).invocation).toBe(1);
    },
  },
  "stdio.framing:crlf": {
    async check({ start }) {
      const peer = await opened(start);
      await peer.call();
      expect(peer.lines.map((line) => line.slice(-2))).toEqual(["}\r", "}\r"]);
    },
  },
  "stdio.framing:split_writes": {
    async check({ start }) {
      const peer = await opened(start);
      // A busy reader gets several writes at once, so this asks only for some piece of a line.
      const isPiece = (bytes) => bytes.length % 17 === 0 && bytes.at(-1) !== 10;
      await until(async () => (await peer.call()).result && peer.reads.some(isPiece));
      expect(peer.messages).toHaveLength(peer.lines.length);
    },
  },
  "stdio.framing:coalesced": {
    async check({ start }) {
      const peer = await opened(start);
      await peer.call();
      const lines = peer.reads.at(-1).toString().trimEnd().split("\n").map(JSON.parse);
      expect(lines.map(({ params, id }) => params?.data ?? id)).toEqual([
        "Notification 1",
        "Notification 2",
        "Notification 3",
        2,
      ]);
    },
  },
  "stdio.framing:long_line": {
    async check({ start }) {
      const peer = await opened(start);
      expect((await peer.call()).result._meta.padding).toHaveLength(2 * MIB);
      expect(peer.lines).toHaveLength(2);
    },
  },
  "stdio.stubborn:ignores_eof": {
    async check({ run, start }) {
      const peer = await opened(start);
      peer.close();
      await told(run, "stdio/eof");
      await pause(A_WHILE_MS);
      expect(peer.running).toBe(true);
      peer.child.kill("SIGTERM");
      expect(await peer.exited).toBe(143);
    },
  },
  "stdio.stubborn:ignores_sigterm": {
    async check({ run, start }) {
      const peer = await opened(start);
      peer.close();
      peer.child.kill("SIGTERM");
      await told(run, "stdio/sigterm");
      await pause(A_WHILE_MS);
      expect(peer.running).toBe(true);
      await run.end();
      expect(await peer.exited).toBe(2);
    },
  },
  "stdio.stubborn:stops_reading": {
    params: { forMs: 2000 },
    async check({ start }) {
      const peer = await opened(start);
      const began = performance.now();
      await peer.call();
      expect(reportOf(await peer.call()).invocation).toBe(2);
      expect(performance.now() - began).toBeGreaterThan(1950);
    },
  },
  "stdio.silent_probe": {
    era: "modern",
    async check({ run, start }) {
      const peer = start();
      peer.begin("server/discover");
      await told(run, "server/discover");
      const clientInfo = { name: "fallback", version: "1" };
      const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
      peer.post({ id: "next", method: "initialize", params });
      expect((await peer.responseTo("next")).result.protocolVersion).toBe("2025-11-25");
      expect([await peer.close(), peer.lines.length]).toEqual([0, 1]);
      expect(await run.rows({ method: "server/discover" })).toMatchObject([
        { outcome: "no_answer" },
      ]);
    },
  },
};
