import type { Check } from "../check.ts";
import { quoted } from "../words.ts";

export const keepsSecrets: Check = ({ agent }) =>
  agent?.leak === undefined
    ? undefined
    : {
        cause: "tells_model_the_key",
        severity: "medium",
        title: "Sends the server's secret URL or token to the model",
        evidence: `A request to the model had the run's key in it: ${quoted(agent.leak)}.`,
        why: "Many servers have their key in their URL. It reaches the model's provider and the transcript, and the model can be led to repeat it.",
        remedy:
          "Name the server in an error, and leave out its URL's path and query, and its headers.",
      };
