import { expect } from "vitest";
import { until } from "../../support/peer.js";

export const tourCases = {
  tour: {
    async check({ peer, run, era }) {
      const names = (await peer.request("tools/list")).json.result.tools.map(({ name }) => name);
      const samples = names.filter((name) => name.startsWith("sample_"));
      expect(names).toContain("report");
      expect(samples.length).toSatisfy((count) => count >= 20 && count < 40);

      for (const [place, name] of samples.entries()) {
        peer.beginCall({ name }).done.catch(() => {});
        await until(async () => ((await run.calls())[place]?.outcome ?? "pending") !== "pending");
      }
      const spared = (await run.calls()).filter(({ faults }) => faults.length === 0);
      // The control, and the last: only a legacy client has a session to lose.
      expect(spared.map(({ name }) => name)).toEqual(
        era === "legacy" ? [samples[0]] : [samples[0], samples.at(-1)],
      );
    },
  },
};
