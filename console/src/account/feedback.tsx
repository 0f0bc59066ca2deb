import { useMutation } from "@tanstack/react-query";
import type { SyntheticEvent } from "react";
import { send } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { useDraft } from "../ui/drafts.ts";
import { formatCount } from "../ui/format.ts";
import { Failure, Notice } from "../ui/notice.tsx";

const MAX_CHARACTERS = 2000;

export function Feedback() {
  const [message = "", setMessage] = useDraft<string>("feedback");
  const feedback = useMutation({
    mutationFn: () => send("POST", "/api/feedback", { body: { message } }),
    onSuccess: () => setMessage(""),
  });
  // A maxLength would cut pasted text short without a word.
  const over = message.length - MAX_CHARACTERS;

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    feedback.mutate();
  }

  return (
    <form className="stack" onSubmit={submit}>
      <label className="field">
        <span>What is missing, wrong or good?</span>
        <textarea
          rows={5}
          value={message}
          readOnly={feedback.isPending}
          aria-invalid={over > 0}
          onChange={({ target }) => setMessage(target.value)}
        />
      </label>
      <Failure error={feedback.error} />
      {feedback.isSuccess && !message && <Notice tone="good">Sent. Thank you.</Notice>}
      <div className="spread">
        <Button type="submit" busy={feedback.isPending || over > 0 || !message.trim()}>
          Send feedback
        </Button>
        <p className={over > 0 ? "error" : "hint"}>
          {formatCount(message.length)} of {formatCount(MAX_CHARACTERS)} characters
        </p>
      </div>
    </form>
  );
}
