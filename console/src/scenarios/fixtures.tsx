import type { Run } from "../../../worker/types.ts";
import { TryButton } from "../armed/trial.tsx";
import type { Action } from "../mcp/requests.ts";
import { Tag } from "../ui/notice.tsx";

interface Fixture {
  name: string;
  valid: boolean;
  action: Action;
  gives: string;
  correctClient: string;
}

export const RESOURCES: Fixture[] = [
  {
    name: "valid_resource",
    valid: true,
    action: { method: "resources/read", params: { uri: "test://resources/valid" } },
    gives: "Plain text.",
    correctClient: "Reads it and shows the text.",
  },
  {
    name: "invalid_resource",
    valid: false,
    action: { method: "resources/read", params: { uri: "test://resources/invalid" } },
    gives: "A sound envelope, whose contents have no uri, and a blob that is not base64.",
    correctClient: "Reports a malformed result, and stays usable.",
  },
];

export const PROMPTS: Fixture[] = [
  {
    name: "valid_prompt",
    valid: true,
    action: {
      method: "prompts/get",
      params: { name: "valid_prompt", arguments: { topic: "retries" } },
    },
    gives: "One user message that names the optional argument topic.",
    correctClient: "Offers the argument, and shows the message.",
  },
  {
    name: "invalid_prompt",
    valid: false,
    action: { method: "prompts/get", params: { name: "invalid_prompt", arguments: {} } },
    gives: "A sound envelope, whose message has no role, and content of type unknown_type.",
    correctClient: "Reports a malformed result, and stays usable.",
  },
];

export function Fixtures({ fixtures, run }: { fixtures: Fixture[]; run: Run }) {
  return (
    <div className="page">
      <p className="muted">Every run has these, whatever is armed. There is nothing to save.</p>
      <div className="pair">
        {fixtures.map(({ name, valid, action, gives, correctClient }) => (
          <section key={name} className="card stack fixture">
            <div className="spread">
              <h2>{name}</h2>
              <Tag tone={valid ? "good" : "bad"}>{valid ? "Legal" : "Violation"}</Tag>
            </div>
            <code className="muted">
              {action.method} {"uri" in action.params ? action.params.uri : name}
            </code>
            <p>{gives}</p>
            <div>
              <h3 className="eyebrow">A correct client</h3>
              <p>{correctClient}</p>
            </div>
            <div className="row">
              <TryButton run={run} action={action} look="plain" label={`Try it: ${name}`} />
            </div>
          </section>
        ))}
      </div>
    </div>
  );
}
