// What the drivers of the two official SDKs share.
import { answer, CALL_TIMEOUT_MS } from "./drive.js";

export const info = { name: "misfire-driver", version: "1.0.0" };

export const options = {
  capabilities: { elicitation: { form: {}, url: {} }, roots: {}, sampling: {} },
  listChanged: { tools: { onChanged() {} } },
};

export const callOptions = { timeout: CALL_TIMEOUT_MS, onprogress() {} };

export const handlers = {
  elicitation: answer,
  roots: () => ({ roots: [] }),
  sampling: () => ({ model: "none", role: "assistant", content: { type: "text", text: "yes" } }),
};
