import type { Plan, Step } from "../../driver/plan.ts";

/**
 * A plan as a model can follow it. A model sees the tools only when the agent asks it something, so
 * a later list needs a call before it. And it is not asked again once it has ended the conversation.
 */
export function planForModel(plan: Plan): Plan {
  const [call] = plan.steps.filter((step) => step.do === "call");
  const opening = plan.steps.findIndex((step) => step.do === "list");
  const closing = plan.steps.findIndex((step) => step.do === "close");
  const steps = plan.steps
    .slice(0, closing + 1)
    .flatMap((step, index): Step[] =>
      step.do === "list" && index > opening && call ? [call, step] : [step],
    );
  return { ...plan, steps };
}
