import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { mustSucceed } from "../failure.ts";
import { fieldsIn, lostFields } from "../fields.ts";
import { resultText } from "../transcript.ts";
import { ownWords, quoted } from "../words.ts";

const DROPS_INSTRUCTIONS: FindingText = {
  cause: "drops_instructions",
  severity: "medium",
  title: "Drops the server's instructions, or cuts them short",
  why: "The model then calls the tools without the server's advice on how to use them.",
  remedy:
    "Keep the instructions of the answer to server/discover or initialize, whichever opened the connection.",
};

export const passesInstructions: Expectation = {
  says: "Gives the application all of the server's instructions",
  code: "lost_content",
  steps: [{ do: "instructions" }],
  needs: ["outcomes"],
  check(transcript) {
    const { run, steps } = transcript;
    const step = steps.find((it) => it.do === "instructions");
    const lines = fieldsIn(run.script.server?.instructions?.split("\n") ?? []);
    if (!step || lines.length === 0) return undefined;
    if (step.outcome !== "success") return mustSucceed(transcript, step, DROPS_INSTRUCTIONS);
    const [lost] = lostFields(lines, resultText(step));
    if (!lost) return met();
    const isCut = lost !== lines[0];
    if (isCut && ownWords(step.result, run, []).length > 0)
      return unknown(
        "Part of the instructions did not arrive, and the client added words of its own. If they tell of the loss, there is nothing to fix.",
      );
    const evidence = `What the client gave for the instructions lacks ${quoted(`${lost.value}`)}.`;
    return broken(DROPS_INSTRUCTIONS, evidence, { step });
  },
};
