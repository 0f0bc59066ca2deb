// The model's part in the tour, played by the stand-in: it does as the prompt says, and never errs.
import { startModel } from "../../cli/agents/model/server.ts";
import { inWords } from "../../findings/from/model.ts";

/** Its arguments are worked out when the call is due, and then stay. */
function call(tool, args) {
  let given;
  const planned = {
    tool,
    get arguments() {
      if (given) return given;
      given = {};
      return Object.assign(given, args());
    },
  };
  return { do: "call", calls: [planned] };
}

/** Has `converse(modelUrl)` lead an agent through these tools. Gives what `report` answered each time. */
export async function takeTour(tools, converse) {
  const answers = () => model.heard().steps.filter(({ told }) => told);
  function account(tool) {
    const { told, flagged } = answers().at(-1);
    const text = inWords(told);
    return {
      tool,
      worked: !flagged && !/error|fail/i.test(text),
      timedOut: /timed out/i.test(text),
      codes: text.match(/\b[A-Za-z\d]{16}\b/g) ?? [],
    };
  }
  const steps = [
    { do: "list" },
    call("report", () => ({})),
    ...tools.flatMap((tool) => [call(tool, () => ({})), call("report", () => account(tool))]),
  ];
  const model = await startModel({ plan: { steps }, hide: (text) => text });
  try {
    await converse(model.url);
    return answers()
      .filter((_, place) => place % 2 === 0)
      .map(({ told }) => inWords(told));
  } finally {
    await model.stop();
  }
}
