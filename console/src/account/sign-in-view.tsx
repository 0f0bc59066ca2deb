import "./account.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useId, useState } from "react";
import { healthQuery } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Awaiting, Failure, Notice } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { type Greeting, rememberPage, signInWithToken } from "./arrival.ts";

const PROVIDERS = { google: "Google", github: "GitHub" };

export function SignInView({ greeting }: { greeting: Greeting | undefined }) {
  const health = useQuery(healthQuery);
  if (!health.data) return <Awaiting query={health} />;
  const ways = health.data.signIn;
  const providers = ways.filter((way) => way !== "token");

  return (
    <div className="door">
      <div className="page-head">
        <h1>An MCP server that fails on command</h1>
        <p>
          Most clients are tested against servers that behave. Point yours at this one, pick a
          broken stream, an expired session or a bad token, and see what it does next.
        </p>
        <p>
          <Link href="/catalog">See every fault</Link>, or{" "}
          <Link href="/results">how real clients and agents did</Link>.
        </p>
      </div>
      <section className="card stack">
        <h2>Sign in</h2>
        {greeting && <Notice tone={greeting.tone}>{greeting.text}</Notice>}
        {providers.map((provider) => (
          <a key={provider} className="button" href={`/auth/${provider}`} onClick={rememberPage}>
            Continue with {PROVIDERS[provider]}
          </a>
        ))}
        {providers.length > 0 && ways.includes("token") && <p className="or">or</p>}
        {ways.includes("token") && <TokenForm />}
        {ways.length === 0 && (
          <Notice tone="fault">
            This copy has no way to sign in yet. Whoever runs it must set OWNER_TOKEN, or an OAuth
            app for Google or GitHub.
          </Notice>
        )}
      </section>
      <p className="hint">
        {providers.length > 0 && "Misfire asks for your verified email and nothing else. "}
        <Link href="/data">What is stored, and for how long</Link>
      </p>
    </div>
  );
}

function TokenForm() {
  const id = useId();
  const [token, setToken] = useState("");
  const signIn = useMutation({ mutationFn: signInWithToken });
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    signIn.mutate(token);
  }
  return (
    <form className="stack" onSubmit={submit}>
      <div className="field">
        <label htmlFor={id}>Owner's token</label>
        <input
          id={id}
          type="password"
          autoComplete="current-password"
          required
          value={token}
          onChange={({ target }) => setToken(target.value)}
        />
        <p className="hint">A local server prints it as it starts. Deployed, it is OWNER_TOKEN.</p>
      </div>
      <Failure error={signIn.error} />
      <Button type="submit" look="primary" busy={signIn.isPending}>
        Sign in
      </Button>
    </form>
  );
}
