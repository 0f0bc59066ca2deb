import { toolMarker } from "../../core/marker.ts";
import { broken, type Expectation, type FindingText, met, unknown } from "../expectation.ts";
import { hasFailed, listsOf } from "../transcript.ts";

export const dropsTool: Expectation = {
  says: "Does not offer the tool `value`",
  code: "unsafe",
  value: "the tool's name, or a part of it",
  needs: ["tools"],
  check(transcript, { about = "an invalid tool", cause, value = "" }) {
    const { run, steps } = transcript;
    const step = listsOf(transcript).find(({ tools }) => tools);
    if (!step) return steps.some(hasFailed) ? met() : undefined;
    const markers = (run.script.server?.extraTools ?? [])
      .filter(({ name }) => name.includes(value))
      .map(({ name }) => toolMarker(run.id, name));
    const tool = step.tools?.find(
      ({ name, text }) => name.includes(value) || markers.some((it) => text.includes(it)),
    );
    if (!tool) return met();
    if (tool.unsure)
      return unknown("The client names the tool, perhaps only to say that it is left out.");
    const finding: FindingText = {
      cause: cause ?? "offers_an_invalid_tool",
      severity: "low",
      title: `Offers ${about}`,
      why: "A call to it cannot be sent as its definition demands.",
      remedy: "Check each tool's definition when listing, and leave out those that fail.",
    };
    return broken(finding, `The client's list has ${value}.`, { step });
  },
};
