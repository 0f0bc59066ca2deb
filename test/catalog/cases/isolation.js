import { expect } from "vitest";
import { HEALTHY_TOOL } from "../../../core/healthy.ts";
import { until } from "../../support/peer.js";

/** What becomes of a request within a moment. */
async function fateOf(answering) {
  const late = new Promise((resolve) => setTimeout(resolve, 400, { ending: "silence" }));
  const { status, ending } = await Promise.race([answering, late]);
  return status ?? ending;
}

const starts = (fate) => ({
  opens: false,
  check: async ({ peer }) => expect(await fateOf(peer.open())).toEqual(fate),
});

const failsLater = (fate) => ({
  async check({ run, peer }) {
    expect((await peer.request("tools/list")).status).toBe(200);
    expect(await fateOf(peer.call())).toEqual(fate);
    await until(() => run.reached());
    expect(await fateOf(peer.request("tools/list"))).toEqual(fate);
  },
});

const lists = (check) => ({
  check: async ({ peer }) => check((await peer.request("tools/list")).json),
});

export const isolationCases = {
  "isolation.healthy": {
    check: async ({ peer }) => expect((await peer.call()).report.invocation).toBe(1),
  },
  "isolation.start:down": starts("no_headers"),
  "isolation.start:refusing": starts(403),
  "isolation.start:slow": starts("silence"),
  "isolation.list:error": lists(({ error }) => expect(error.code).toBe(-32603)),
  "isolation.list:invalid": lists(({ result }) => expect(result.tools).toBe("none")),
  "isolation.list:hangs": {
    check: async ({ peer }) => expect(await fateOf(peer.request("tools/list"))).toBe("silence"),
  },
  "isolation.later:hangs": failsLater("silence"),
  "isolation.later:dies": failsLater("no_headers"),
  "isolation.same_name": lists(({ result }) =>
    expect(result.tools.map(({ name }) => name)).toContain(HEALTHY_TOOL.name),
  ),
};
