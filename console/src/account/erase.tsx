import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ENDS_COOKIE } from "../api/queries.ts";
import { send } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { leave } from "./arrival.ts";

const PHRASE = "erase everything";

export function Erase({ isOwner }: { isOwner: boolean }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <p>Delete all that Misfire holds for this account, and sign out everywhere.</p>
      <div className="row">
        <Button look="danger" icon="trash" onClick={() => setAsking(true)}>
          Erase everything
        </Button>
      </div>
      {asking && <EraseDialog isOwner={isOwner} onClose={() => setAsking(false)} />}
    </>
  );
}

function EraseDialog({ isOwner, onClose }: { isOwner: boolean; onClose(): void }) {
  const [typed, setTyped] = useState("");
  const erase = useMutation({
    ...ENDS_COOKIE,
    mutationFn: () => send("DELETE", "/api/me", { body: { confirm: PHRASE } }),
    onSuccess: () => leave("#erased"),
  });
  return (
    <Confirm
      title="Erase everything?"
      verb="Erase"
      action={erase}
      ready={typed.trim().toLowerCase() === PHRASE}
      onClose={onClose}
    >
      <p>
        Your messages, runs, saved scenario, scripts, tokens and link go for good. Requests in
        flight end, and every browser is signed out.
      </p>
      {isOwner && <OwnerTokenLivesOn />}
      <div>
        <h3>What it cannot reach</h3>
        <BeyondErasure />
      </div>
      <label className="field">
        <span>Type “{PHRASE}” to confirm</span>
        <input
          autoComplete="off"
          autoCapitalize="none"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </label>
    </Confirm>
  );
}

export function BeyondErasure() {
  return (
    <ul className="bullets">
      <li>The grant that you gave at Google or GitHub. Revoke it in their settings.</li>
      <li>Feedback that you have already sent.</li>
      <li>Cloudflare's backups of a deployed copy, which last up to 30 days.</li>
    </ul>
  );
}

export function OwnerTokenLivesOn() {
  return (
    <Notice tone="fault">
      <code>OWNER_TOKEN</code>, which a local server prints as it starts, lives on. It is a setting,
      and opens this account until that is changed.
    </Notice>
  );
}
