import "./account.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Me } from "../../../worker/types.ts";
import { ENDS_COOKIE, healthQuery, meQuery, queryClient } from "../api/queries.ts";
import { request, send } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Failure, Notice } from "../ui/notice.tsx";
import { Link } from "../ui/router.tsx";
import { leave } from "./arrival.ts";
import { Erase, OwnerTokenLivesOn } from "./erase.tsx";
import { Feedback } from "./feedback.tsx";

const isOwner = ({ email }: Me) => email === "owner";

export function AccountView({ me }: { me: Me }) {
  const health = useQuery(healthQuery).data;
  const signOut = useMutation({
    ...ENDS_COOKIE,
    mutationFn: () => send("POST", "/auth/logout"),
    onSuccess: () => leave(),
  });
  return (
    <div className="page">
      <div className="spread">
        <div className="page-head">
          <h1>Account</h1>
          <p>
            Signed in as <strong>{me.email}</strong>
            {health && ` on Misfire ${health.version}`}
          </p>
        </div>
        <Button busy={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      </div>
      <Failure error={signOut.error} />
      <Part title="Credentials" about="Anyone who has one of these can use it as you.">
        <Credentials me={me} />
      </Part>
      {health?.feedback && (
        <Part title="Feedback" about="It goes to whoever runs this copy, with your email.">
          <Feedback />
        </Part>
      )}
      <Part title="Your data" about={<Link href="/data">What is stored, and for how long</Link>}>
        <Erase isOwner={isOwner(me)} />
      </Part>
    </div>
  );
}

function Part(props: { title: string; about: ReactNode; children: ReactNode }) {
  return (
    <section className="part">
      <div>
        <h2>{props.title}</h2>
        <p className="muted">{props.about}</p>
      </div>
      <div className="card stack">{props.children}</div>
    </section>
  );
}

function Credentials({ me }: { me: Me }) {
  const [asking, setAsking] = useState(false);
  const [signOutOthers, setSignOutOthers] = useState(true);
  const replace = useMutation({
    ...ENDS_COOKIE,
    mutationFn: () => request<Me>("POST", `/api/me/token?signOutOthers=${signOutOthers}`),
    onSuccess(replaced) {
      queryClient.setQueryData(meQuery.queryKey, replaced);
      setAsking(false);
      // The current run's URL is the link.
      return queryClient.invalidateQueries({ queryKey: ["run"] });
    },
  });
  return (
    <>
      <CopyField label="MCP token" value={me.token} secret hint="For clients. Opens /mcp only." />
      <CopyField
        label="API token"
        value={me.apiToken}
        secret
        hint="For scripts and CI. Opens /api too."
      />
      <CopyField label="Link" value={me.link} secret hint="For clients that take no header." />
      {replace.isSuccess && <Notice tone="good">Replaced. Give your clients the new ones.</Notice>}
      <div className="row">
        <Button icon="restart" onClick={() => setAsking(true)}>
          Replace all three
        </Button>
      </div>
      {asking && (
        <Confirm
          title="Replace the tokens and the link?"
          verb="Replace"
          action={replace}
          onClose={() => setAsking(false)}
        >
          <p>
            The old ones stop working at once, and requests that are using them end. Your runs,
            scripts and messages stay.
          </p>
          <label className="row">
            <input
              type="checkbox"
              checked={signOutOthers}
              onChange={({ target }) => setSignOutOthers(target.checked)}
            />
            Sign out all other browsers
          </label>
          <p className="hint">A browser that stays signed in can read the new tokens.</p>
          {isOwner(me) && <OwnerTokenLivesOn />}
        </Confirm>
      )}
    </>
  );
}
