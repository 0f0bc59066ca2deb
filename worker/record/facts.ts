import * as z from "zod";

const count = (meaning: string) => z.int().describe(meaning);

export const factsSchema = z.object({
  requests: count("Every request, refused ones too."),
  faults: count("Requests that were given any effect."),
  calls: count("Tool calls. The legs of a round trip are one call."),
  executions: count("Times a tool really ran."),
  repeatedExecutions: count("Executions of a retried call whose tool had already run."),
  retries: count("Faulted requests that arrived again, whatever their id and _meta."),
  retryGapsMs: z.array(z.int()).describe("From each faulted answer to its retry: the first 100."),
  honouredRetryAfter: z.boolean().nullable().describe("Null if no retry has tested it."),
  handshakes: count("Requests for initialize or server/discover."),
  handshakesAfterFault: count("Those that came after a fault in an open connection."),
  listRequests: count("Requests for a list of tools, resources or prompts."),
  pagesOffered: count("Lists that ended with a nextCursor."),
  pagesFetched: count("List requests with a cursor."),
  listens: count("Requests for a listening stream."),
  peakListensPerSecond: count("The most requests to listen or resume within one second."),
  resumes: count("Requests with Last-Event-ID."),
  injected: count("Messages that inject effects sent."),
  questions: count("Questions that the server put to the client."),
  answers: count("Replies to those questions."),
  authorizations: count("Authorization codes issued."),
  tokenRefreshes: count("Requests to refresh an access token."),
  openStreams: count("Streams that are open now."),
  cancelled: z.boolean().describe("The client gave up on a request."),
  cancelledAfterMs: z.int().nullable().describe("How long it had waited, the first time."),
});

export type Facts = z.infer<typeof factsSchema>;

export const freshFacts = (): Facts => ({
  requests: 0,
  faults: 0,
  calls: 0,
  executions: 0,
  repeatedExecutions: 0,
  retries: 0,
  retryGapsMs: [],
  honouredRetryAfter: null,
  handshakes: 0,
  handshakesAfterFault: 0,
  listRequests: 0,
  pagesOffered: 0,
  pagesFetched: 0,
  listens: 0,
  peakListensPerSecond: 0,
  resumes: 0,
  injected: 0,
  questions: 0,
  answers: 0,
  authorizations: 0,
  tokenRefreshes: 0,
  openStreams: 0,
  cancelled: false,
  cancelledAfterMs: null,
});
