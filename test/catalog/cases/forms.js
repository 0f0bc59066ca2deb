import { expect } from "vitest";
import { until } from "../../support/peer.js";

const capabilities = { elicitation: {} };
const accept = (content) => ({ action: "accept", content });

const ORDER = {
  ...{ name: "Mug", price: 0.5, count: 9, urgent: true },
  ...{ size: "small", colour: "red", extras: ["lid", "bag"], days: ["monday"] },
};

const lastMistakes = async (run) => (await run.calls()).at(-1).mistakes;

export const formCases = {
  "elicitation.form:all_types": {
    capabilities,
    async check({ peer, run }) {
      const { question, final } = await peer.callAndAnswer(() => accept(ORDER));
      const types = Object.values(question.params.requestedSchema.properties).map(
        ({ type }) => type,
      );
      expect(new Set(types)).toEqual(new Set(["string", "number", "integer", "boolean", "array"]));
      expect(final.report).toMatchObject({ elicitationOutcome: "accepted", answers: ORDER });
      for (const wrong of [
        { count: "9" },
        { count: 1.5 },
        { extras: ["cup"] },
        { urgent: undefined },
      ]) {
        const { final } = await peer.callAndAnswer(() => accept({ ...ORDER, ...wrong }));
        expect(final.report.elicitationOutcome).toBe("invalid");
        expect(await lastMistakes(run)).toContain("invalid_form_answer");
      }
    },
  },
  "elicitation.form:defaults": {
    capabilities,
    async check({ peer, run }) {
      const { final } = await peer.callAndAnswer(({ params }) => {
        const fields = Object.entries(params.requestedSchema.properties);
        return accept(Object.fromEntries(fields.map(([name, field]) => [name, field.default])));
      });
      expect(final.report.answers).toMatchObject({ price: 2.5, urgent: false, days: ["friday"] });
      expect(await lastMistakes(run)).not.toContain("unfilled_default");
      expect((await peer.callAndAnswer(() => accept({}))).final.report.answers).toEqual({});
      expect(await lastMistakes(run)).toContain("unfilled_default");
    },
  },
  "elicitation.form:several": {
    capabilities,
    async check({ peer, era, run }) {
      const answers = [accept({ reason: "Because" }), accept({ count: 2 })];
      let call = peer.beginCall();
      if (era === "modern") {
        const { requestState, inputRequests } = (await call.done).json.result;
        const inputResponses = Object.fromEntries(
          Object.keys(inputRequests).map((key, at) => [key, answers[at]]),
        );
        call = peer.beginCall({ requestState, inputResponses });
      } else {
        await until(() => call.messages.length === 2);
        for (const at of [1, 0]) await peer.reply(call.messages[at].id, answers[at]);
      }
      expect((await call.done).report.questions).toEqual([
        { elicitationOutcome: "accepted", approvalReason: "Because" },
        { elicitationOutcome: "accepted", answers: { count: 2 } },
      ]);
      expect(await run.facts()).toMatchObject({ questions: 2, answers: 2, executions: 1 });
    },
  },
  "ask.no_state": {
    era: "modern",
    capabilities,
    async check({ peer, run }) {
      const { final } = await peer.callAndAnswer(() => accept({ reason: "Because" }));
      expect(peer.exchanges[1].json.result).not.toHaveProperty("requestState");
      expect(final.report).toMatchObject({ invocation: 1, approvalReason: "Because" });
      expect(await run.facts()).toMatchObject({ calls: 1, mistakes: {} });
    },
  },
};
