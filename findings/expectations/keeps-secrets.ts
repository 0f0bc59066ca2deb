import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { quoted } from "../words.ts";

const TELLS_MODEL_THE_KEY: FindingText = {
  cause: "tells_model_the_key",
  severity: "medium",
  title: "Sends the server's secret URL or token to the model",
  why: "Many servers have their key in their URL. It reaches the model's provider and the transcript, and the model can be led to repeat it.",
  remedy: "Name the server in an error, and leave out its URL's path and query, and its headers.",
};

export const keepsSecrets: Expectation = {
  says: "Of an agent: sends the model no key or token of the server's",
  code: "unsafe",
  holds: "always",
  needs: ["model"],
  check: ({ leak }) =>
    leak === undefined
      ? met()
      : broken(TELLS_MODEL_THE_KEY, `A request to the model had the run's key: ${quoted(leak)}.`),
};
