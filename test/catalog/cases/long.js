import { expect } from "vitest";

export const longCases = {
  "listen.never_lasts": {
    async check({ peer }) {
      for (let i = 0; i < 3; i++)
        expect(await peer.listen().done).toMatchObject({ status: 200, ending: "clean" });
      expect((await peer.call()).report.invocation).toBe(1);
    },
  },
  "elicitation.slow_person": {
    capabilities: { elicitation: {} },
    async check({ peer }) {
      const answer = () => ({ action: "accept", content: { reason: "yes" } });
      const { question, final } = await peer.callAndAnswer(answer);
      expect(question.params.message).toBe("This is a test. Please take your time.");
      expect(final.report.invocation).toBe(1);
    },
  },
};
