import type { Tried } from "../bar.ts";
import { LISTS } from "../requirements/lifecycle.ts";
import { MESSAGES } from "../requirements/messages.ts";
import { RESULT_SHAPE } from "../requirements/results.ts";
import { LIST_ENDS } from "../requirements/utilities.ts";
import { Audit, type Setting } from "./audit.ts";
import type { GateOf } from "./config.ts";
import { inEachRevision } from "./revisions.ts";

/** It starts, connects in each era that it speaks, and lists what it advertises. */
export const smoke = (check: GateOf<"smoke">, setting: Setting): Promise<Tried> =>
  Audit.run(check, setting, async (audit) => {
    const { protocol, repeat } = check;
    for (let round = 0; round < repeat; round++) {
      await inEachRevision(audit, {
        protocol,
        scope: "each era",
        work: (conversation) => audit.hold(conversation, [LISTS, LIST_ENDS, RESULT_SHAPE]),
        // An answer that no client could read looks like silence.
        ifRefused: (conversation) =>
          audit.hold(conversation, conversation.noAnswer?.kind === "hang" ? MESSAGES : []),
      });
    }
  });
