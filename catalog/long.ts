import { clauses } from "../core/clauses.ts";
import { asked, scenario, stdioLacks } from "./define.ts";
import { ENDS_AT_ONCE } from "./listen.ts";

/** Defects that take longer to show than a usual plan lasts. */
export const longScenarios = [
  scenario({
    id: "listen.never_lasts",
    title: "A listening stream that never lasts",
    summary:
      "Every listening stream ends as soon as it has opened, and the client stays for 20 seconds.",
    correctClient: "Waits longer before each new try, or does without the stream.",
    legality: "legal",
    clause: clauses.listening,
    stdio: stdioLacks("stream of a request's own that could end"),
    expects: ["slows_down"],
    needs: "listening",
    long: true,
    script: () => ENDS_AT_ONCE,
  }),
  scenario({
    id: "elicitation.slow_person",
    title: "A person who takes their time",
    summary:
      "Every call asks for a reason in a form. In a sweep, the person takes longer over it than the client's timeout.",
    correctClient: "Does not count the person's time against the call's timeout.",
    legality: "legal",
    clause: clauses.elicitation,
    expects: [
      {
        rule: "waits_for_person",
        cause: "fails_on_a_question_from_the_server",
        about: "a question from the server",
      },
    ],
    needs: "elicitation",
    long: true,
    slowPerson: true,
    script: () => ({
      server: {
        sessions: true,
        ask: { kind: "form", message: "This is a test. Please take your time." },
      },
    }),
    reached: asked,
  }),
];
