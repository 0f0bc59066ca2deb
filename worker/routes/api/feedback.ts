import * as z from "zod";
import { figure, limits } from "../../../core/limits.ts";
import { Problem } from "../../../core/problem.ts";
import { OWNER_EMAIL } from "../../account/credentials.ts";
import { type Env, listSetting } from "../../env.ts";
import { Sealer } from "../../seal.ts";
import { route } from "./route.ts";

const SEND_TIMEOUT_MS = 8000;

const feedbackSchema = z.strictObject({
  message: z
    .string()
    .trim()
    .min(1, "It is empty. Write something.")
    .max(
      limits.feedbackCharacters,
      `It is longer than ${figure(limits.feedbackCharacters)} characters. Shorten it.`,
    ),
});

/** How this deployment mails feedback, if it does. */
export function feedbackSettings({ RESEND_API_KEY: key, FEEDBACK_FROM: from, FEEDBACK_TO }: Env) {
  const to = listSetting(FEEDBACK_TO);
  return key && from && to.length > 0 ? { key, from, to } : undefined;
}

export const feedbackRoute = route(
  {
    method: "POST",
    path: "/api/feedback",
    summary: "Mail a message, with the account's address, to whoever runs this copy",
    access: "cookie",
    body: feedbackSchema,
  },
  async ({ env, account }, { body }) => {
    const settings = feedbackSettings(env);
    if (!settings) {
      const message =
        "This copy takes no feedback. Whoever runs it can set RESEND_API_KEY, FEEDBACK_FROM and FEEDBACK_TO.";
      throw new Problem(503, "not_configured", message);
    }
    const { message } = body();
    const giveBack = account.throttles.take("feedback");
    const { key, from, to } = settings;
    const { email } = account.profile;
    // A message that is sent again after a timeout may have arrived, and Resend then drops the copy.
    const once = Sealer.of(env.SECRET).digest("feedback", `${account.id} ${message}`, 32);
    await send(key, once, {
      from,
      to,
      subject: `Misfire feedback from ${email}`,
      text: message,
      ...(email !== OWNER_EMAIL && { reply_to: email }),
    }).catch((error) => {
      giveBack();
      throw error;
    });
  },
);

async function send(key: string, idempotencyKey: string, mail: object): Promise<void> {
  try {
    const response = await fetch("https://api.resend.com/emails", {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        "idempotency-key": idempotencyKey,
        // Resend refuses a request without one, and a Worker's fetch adds none.
        "user-agent": "Misfire",
      },
      body: JSON.stringify(mail),
      signal: AbortSignal.timeout(SEND_TIMEOUT_MS),
    });
    const answer = await response.text();
    if (!response.ok) throw new Error(`Resend answered ${response.status}: ${answer}`);
  } catch (cause) {
    // The cause is about the deployment's settings, so it is for the operator and not the sender.
    console.error(`Feedback was not sent: ${cause}`);
    const message =
      cause instanceof DOMException && cause.name === "TimeoutError"
        ? "The mail service did not answer in time, so your message may have been sent. You can send it again: it will arrive only once."
        : "The mail service did not take your message. Try again in a few minutes.";
    throw new Problem(502, "send_failed", message);
  }
}
