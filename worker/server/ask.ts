import { inputRequired } from "@modelcontextprotocol/server";
import type { Ask } from "../script/question.ts";
import type { Conversation, Question, Reply } from "./conversation.ts";
import { InputNeeded } from "./conversation.ts";
import { type Asked, type Enquiry, elicitationOutcome, elicited, enquiryOf } from "./enquiries.ts";

/** The page that completes a URL elicitation. */
export interface CompletionPage {
  url: string;
  /** Legacy revisions name an elicitation; the modern one does not. */
  elicitationId?: string;
  opened(timeoutMs: number): Promise<boolean>;
  /** Its call has stopped waiting for it. */
  lapse(): void;
}

/** Asks what the script says to ask. */
export async function askClient(
  ask: Ask,
  conversation: Conversation,
  page: (awaitedMs: number) => CompletionPage,
): Promise<Asked> {
  switch (ask.kind) {
    case "url":
      return askToVisit(ask, conversation, page(ask.timeoutMs + ask.visitWaitMs));
    case "state":
      if (ask.rounds === "always" || conversation.round < ask.rounds) conversation.comeBack();
      return { fields: { rounds: conversation.round }, isError: false };
    case "several": {
      const all = await askAll(ask.questions.map(enquiryOf), conversation);
      const isError = all.some((asked) => asked.isError);
      return { fields: { questions: all.map(({ fields }) => fields) }, isError };
    }
    default: {
      const enquiry = enquiryOf(ask);
      return enquiry.read(await askOne(enquiry, conversation), conversation.mistake);
    }
  }
}

async function askAll(enquiries: Enquiry[], conversation: Conversation): Promise<Asked[]> {
  const replies = await conversation.ask(enquiries);
  return enquiries.map(({ read }, at) => read(replies[at] ?? NO_REPLY, conversation.mistake));
}

export async function askOne(question: Question, conversation: Conversation): Promise<Reply> {
  const [reply = NO_REPLY] = await conversation.ask([question]);
  return reply;
}

const NO_REPLY: Reply = { status: "invalid" };

async function askToVisit(
  { message, url, timeoutMs, visitWaitMs }: Extract<Ask, { kind: "url" }>,
  conversation: Conversation,
  { opened, lapse, ...page }: CompletionPage,
): Promise<Asked> {
  const request = inputRequired.elicitUrl({ message, ...page, ...(url && { url }) });
  // A cancellation ends either wait with an error. A modern call only goes on in another request.
  const cutShort = (error: unknown) => {
    if (!(error instanceof InputNeeded)) lapse();
    throw error;
  };
  const reply = await askOne({ needs: "url", request, timeoutMs }, conversation).catch(cutShort);
  const outcome = elicitationOutcome(reply);
  if (url === undefined && outcome === "decline" && (await opened(0)))
    conversation.mistake("opened_without_consent");
  // Accepting is only consent to open the page, and a browser takes a moment to get there.
  const ours = url === undefined && outcome === "accepted";
  const urlOpened = ours && (await opened(visitWaitMs).catch(cutShort));
  if (!urlOpened) lapse();
  return elicited(outcome, ours ? { urlOpened } : {});
}
