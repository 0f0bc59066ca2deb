// What an expectation must not be led to by a defect beside the one that it looks for, or by a long plan.
import { describe, expect, test } from "vitest";
import { USUAL_TIMEOUT_MS as timeoutMs } from "../../core/plan.ts";
import { ids } from "../support/peer.js";
import { causes, codes, driven, judged, MODERN, oauth, step, throws } from "./evidence.js";

describe("a client that polls a task until its timeout", () => {
  const params = { taskId: "t" };
  function seen(kind, outcome, ...more) {
    const polls = ids(10).map((n) => ({
      method: "tasks/get",
      params,
      outcome,
      after: (n * timeoutMs) / 11,
    }));
    const rows = [{ outcome: "accepted", params }, ...polls, ...more];
    const call1 = step("error", timeoutMs, rows, { error: "Timed out" });
    return codes(driven(`tasks.lifecycle:${kind}`, { call1 }, { revision: MODERN }));
  }

  test("has failed if the task had ended, or was waiting for its answer", () => {
    expect(seen("completes", "result")).toContain("rejects_legal");
    expect(seen("asks", "accepted")).toContain("rejects_legal");
  });

  test("is not judged if the task was still at work", () => {
    expect(seen("completes", "accepted")).toContain("rejects_legal?");
    expect(seen("asks", "accepted", { method: "tasks/update", params })).toContain(
      "rejects_legal?",
    );
  });
});

test("a refresh token's reuse is hidden only by a mistake that may be why it was refused", () => {
  const refresh = (status, ...mistakes) =>
    oauth("token", { grant_type: "refresh_token" }, { status, mistakes });
  const seen = (...rows) => causes(judged("oauth.refresh_rotation", rows));
  expect(seen(refresh(200, "missing_resource"), refresh(400, "missing_resource"))).toContain(
    "spent_refresh_token",
  );
  expect(seen(refresh(200), refresh(400, "wrong_resource"))).not.toContain("spent_refresh_token");
});

test("a scope that is dropped at any authorization is found", () => {
  const seen = (...scopes) =>
    causes(
      judged(
        "oauth.scopes:union",
        scopes.map((scope) => oauth("authorize", { scope })),
      ),
    );
  expect(seen("", "mcp:read", "mcp:write")).toEqual(["drops_scopes"]);
  expect(seen("", "mcp:read", "mcp:read mcp:write")).toEqual([]);
});

test("a few sign-ins for each of several calls are no loop", () => {
  function seen(each) {
    const call = throws("403", ...ids(each).map(() => oauth("authorize", {})));
    const facts = { authorizations: 3 * each, executions: 0 };
    return causes(driven(undefined, { call1: call, call2: call, call3: call }, { facts }));
  }
  expect([seen(4), seen(11)]).toEqual([[], ["signs_in_for_ever"]]);
});
