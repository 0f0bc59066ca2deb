import "./connect.css";
import { type ReactNode, useState } from "react";
import type { Me, Run } from "../../../worker/types.ts";
import { TryButton } from "../armed/trial.tsx";
import { CopyButton, CopyField, RevealButton } from "../ui/copy.tsx";
import { mask } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { agentPrompt, SNIPPETS } from "./snippets.ts";
import { Starters } from "./starters.tsx";
import type { Target } from "./target.ts";

export function ConnectView({ me, run }: { me: Me; run: Run }) {
  const { script } = run;
  const oauth = script.server?.oauth !== undefined;
  const target = oauth ? { url: run.url, script } : { url: me.url, token: me.token, script };
  const prompt = agentPrompt(script);

  return (
    <div className="page">
      <div className="page-head">
        <h1>Connect a client</h1>
        <p>
          Misfire is an MCP server that fails on command, and records what your client did next. You
          are signed in as <strong>{me.email}</strong>.
        </p>
      </div>

      <ol className="steps">
        <Step title="Point your client here">
          {oauth ? (
            <>
              <Notice tone="fault">
                This scenario puts OAuth in front of the run. OAuth needs the Authorization header
                for its own tokens, so use this URL, which carries a key, and send no token.
              </Notice>
              <CopyField label="URL" value={run.url} secret />
            </>
          ) : (
            <div className="pair">
              <CopyField label="URL" value={me.url} />
              <CopyField label="MCP token" value={me.token} secret />
            </div>
          )}
          <Configs target={target} />
          {!oauth && (
            <CopyField
              label="Link"
              value={me.link}
              secret
              hint="The URL and a key in one, for clients that take no header, such as Claude Desktop's connectors. Those connect from the internet, so a local server needs a tunnel."
            />
          )}
        </Step>

        <Step title="Choose how it fails">
          <p className="muted">
            Arm one of these, or <Link href="/scenarios">pick from all the scenarios</Link>. The bar
            above always shows what is armed. For a chat application or an IDE,{" "}
            <Link href="/tour">the tour</Link> tries many at once.
          </p>
          <Starters run={run} />
        </Step>

        <Step title="Make a call, and watch">
          <p className="muted">
            Give an agent this prompt, then open <Link href="/messages">Messages</Link>.
          </p>
          <div className="card prompt">
            <p>{prompt}</p>
            <CopyButton what="the prompt" text={prompt} />
          </div>
          <div className="row">
            <TryButton run={run} look="plain" />
            <p className="muted">No client yet? The console can make the call itself.</p>
          </div>
        </Step>
      </ol>
    </div>
  );
}

function Step({ title, children }: { title: string; children: ReactNode }) {
  return (
    <li className="stack">
      <h2>{title}</h2>
      {children}
    </li>
  );
}

function Configs({ target }: { target: Target }) {
  const [snippet, setSnippet] = useState(SNIPPETS[0]);
  const [shown, setShown] = useState(false);
  const hidden = target.token ? { token: mask(target.token) } : { url: mask(target.url) };
  const beyond = snippet.beyond?.(target.script);
  return (
    <div className="card configs">
      <Tabs label="Client" tabs={SNIPPETS} selected={snippet} onSelect={setSnippet}>
        <div className="caption">
          <p className="hint">{snippet.caption}</p>
          <RevealButton what="the secret in the config" shown={shown} onChange={setShown} />
          <CopyButton what="the config" text={snippet.write(target)} />
        </div>
        {beyond && <Notice tone="fault">This does not meet all of what is armed. {beyond}</Notice>}
        <pre>{snippet.write(shown ? target : { ...target, ...hidden })}</pre>
      </Tabs>
    </div>
  );
}
