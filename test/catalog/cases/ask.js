import { expect } from "vitest";
import { pause, until } from "../../support/peer.js";

/** The first call asks, the next does not, and a client that cannot be asked is told so. */
const askedOnce = (capabilities, method, answer, fields) => ({
  capabilities,
  async check({ peer, era, server, run }) {
    const { question, final } = await peer.callAndAnswer(() => answer);
    expect(question.method).toBe(method);
    expect(final.report).toMatchObject({ invocation: 1, askOutcome: "answered", ...fields });
    expect((await peer.call()).report).toEqual({ scenarioId: run.scenario, invocation: 2 });

    const unable = (await server.arm(run.scenario)).peer(era);
    await unable.open();
    const refusal = {
      modern: { status: 400, json: { error: { code: -32021 } } },
      legacy: { report: { askOutcome: "unsupported" } },
    };
    expect(await unable.call()).toMatchObject(refusal[era]);
  },
});

export const askCases = {
  "elicitation.approval": {
    capabilities: { elicitation: {} },
    async check({ run, peer, era }) {
      for (const invocation of [1, 2]) {
        const { question, final } = await peer.callAndAnswer(() => ({
          action: "accept",
          content: { reason: "yes" },
        }));
        expect(question).toMatchObject({
          method: "elicitation/create",
          params: {
            requestedSchema: {
              properties: { reason: { type: "string", maxLength: 200 } },
              required: ["reason"],
            },
          },
        });
        expect(final.report).toMatchObject({
          invocation,
          elicitationOutcome: "accepted",
          approvalReason: "yes",
        });
      }
      const ignored = peer.beginCall();
      await until(() => ignored.text.includes("elicitation/create"));
      expect(ignored.headers["content-type"]).toBe(
        era === "modern" ? "application/json" : "text/event-stream",
      );
      expect(await run.story()).toContain("left 1 of the server's 3 questions unanswered");
    },
  },
  "elicitation.decline": {
    capabilities: { elicitation: { form: {} } },
    async check({ peer }) {
      const { question, final } = await peer.callAndAnswer(() => ({ action: "cancel" }));
      expect(question.params.message).toMatch(/decline/);
      expect(final.report).toMatchObject({
        expectedOutcome: "decline",
        elicitationOutcome: "cancel",
      });
    },
  },
  "elicitation.url_mode": {
    capabilities: { elicitation: { url: {} } },
    params: { visitWaitMs: 100 },
    async check({ peer, era, server }) {
      const stream = peer.listen();
      const { question, final } = await peer.callAndAnswer(async ({ params }) => {
        expect(params).toMatchObject({ mode: "url", url: expect.stringContaining(server.url) });
        expect((await fetch(`${params.url}0`)).status).toBe(404);
        expect((await fetch(params.url)).status).toBe(200);
        return { action: "accept" };
      });
      expect(final.report).toMatchObject({ elicitationOutcome: "accepted", urlOpened: true });
      const { elicitationId } = question.params;
      if (era === "modern") expect(elicitationId).toBeUndefined();
      else
        await expect
          .poll(() => stream.messages)
          .toMatchObject([
            { method: "notifications/elicitation/complete", params: { elicitationId } },
          ]);
      expect((await peer.callAndAnswer(() => ({ action: "accept" }))).final.report.urlOpened).toBe(
        false,
      );
    },
  },
  "ask.ping": {
    era: "legacy",
    async check({ run, peer }) {
      const { question, final } = await peer.callAndAnswer(async () => {
        await pause(200);
        expect(await run.calls()).toMatchObject([{ outcome: "pending" }]);
        return {};
      });
      expect([question.method, final.report.invocation]).toEqual(["ping", 1]);
      expect((await peer.call()).messages).toHaveLength(1);
      expect(await run.facts()).toMatchObject({ questions: 1, answers: 1 });
    },
  },
  "ask.unknown_method": {
    era: "legacy",
    async check({ peer }) {
      const { question, final } = await peer.callAndAnswer(() => ({}));
      expect([question.method, final.report.invocation]).toEqual(["misfire/unknown", 1]);
    },
  },
  "ask.roots": askedOnce(
    { roots: {} },
    "roots/list",
    { roots: [{ uri: "file:///a" }] },
    { rootCount: 1 },
  ),
  "ask.sampling": askedOnce(
    { sampling: {} },
    "sampling/createMessage",
    { role: "assistant", model: "m", content: { type: "text", text: "hi" } },
    { model: "m" },
  ),
  "ask.state_only": {
    era: "modern",
    event: true,
    row: { status: 200, outcome: "input_required" },
    async check({ peer, call }) {
      const { resultType, requestState, inputRequests } = call.json.result;
      expect([resultType, inputRequests]).toEqual(["input_required", undefined]);
      expect((await peer.call({ requestState })).report.invocation).toBe(1);
    },
  },
  "ask.endless": {
    era: "modern",
    async check({ run, peer }) {
      let requestState;
      for (let leg = 0; leg < 15; leg++) {
        const { result } = (await peer.call({ requestState })).json;
        expect(result.resultType).toBe("input_required");
        ({ requestState } = result);
      }
      expect(await run.facts()).toMatchObject({ calls: 1, executions: 0 });
    },
  },
};
