import { useMutation, useMutationState } from "@tanstack/react-query";
import type { SyntheticEvent } from "react";
import { send } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { draftOf, useDraft } from "../ui/drafts.ts";
import { formatCount } from "../ui/format.ts";
import { Failure, Notice } from "../ui/notice.tsx";

const MAX_CHARACTERS = 2000;
const SENDING = ["feedback"];

export function Feedback() {
  const [message = "", setMessage] = useDraft<string>("feedback");
  const { mutate } = useMutation({
    mutationKey: SENDING,
    mutationFn: (sent: string) => send("POST", "/api/feedback", { body: { message: sent } }),
    onSuccess(_, sent) {
      if (draftOf("feedback") === sent) setMessage("");
    },
  });
  // The send goes on if the person leaves this view, and its result is here when they come back.
  const { status, error = null } =
    useMutationState({ filters: { mutationKey: SENDING } }).at(-1) ?? {};
  // A maxLength would cut pasted text short without a word.
  const over = message.length - MAX_CHARACTERS;

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutate(message);
  }

  return (
    <form className="stack" onSubmit={submit}>
      <label className="field">
        <span>What is missing, wrong or good?</span>
        <textarea
          rows={5}
          value={message}
          readOnly={status === "pending"}
          aria-invalid={over > 0}
          onChange={({ target }) => setMessage(target.value)}
        />
      </label>
      <Failure error={error} />
      {status === "success" && !message && <Notice tone="good">Sent. Thank you.</Notice>}
      <div className="spread">
        <Button type="submit" busy={status === "pending" || over > 0 || !message.trim()}>
          Send feedback
        </Button>
        <p className={over > 0 ? "error" : "hint"}>
          {formatCount(message.length)} of {formatCount(MAX_CHARACTERS)} characters
        </p>
      </div>
    </form>
  );
}
