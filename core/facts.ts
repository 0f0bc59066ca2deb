import * as z from "zod";

const count = (meaning: string) => z.int().describe(meaning);

const toolFactsSchema = z.object({
  calls: count("Tool calls. The legs of a round trip are one call."),
  executions: count("Times a tool really ran."),
  repeatedExecutions: count("Executions of a call that ran as its own retry too."),
});

export const factsSchema = z.object({
  requests: count("Every request, refused ones too."),
  faults: count("Requests for which an effect changed what the client was given, or when."),
  ...toolFactsSchema.shape,
  dueExecutions: count("Open calls whose tool may still run."),
  tools: z.record(z.string(), toolFactsSchema).describe("The same counts for each tool."),
  retries: count("Requests that repeated one that had failed or been given up on."),
  retryGapsMs: z.array(z.int()).describe("From each failure or giving up to its retry."),
  honouredRetryAfter: z.boolean().nullable().describe("Null if no later call has tested it."),
  handshakes: count("Requests for initialize or server/discover."),
  handshakesAfterFault: count("Those of a client that had met a fault in an open connection."),
  processStarts: count("Times that the client started the server's process, on stdio."),
  listRequests: count("Requests for a list of tools, resources or prompts."),
  reads: count("Requests to read a resource or to get a prompt."),
  pagesOffered: count("Lists that ended with a nextCursor."),
  pagesFetched: count("List requests with a cursor."),
  listens: count("Requests for a listening stream."),
  peakListensPerSecond: count("The most times that one client listened or resumed in a second."),
  resumes: count("Requests with Last-Event-ID."),
  injected: count("Messages that inject effects sent."),
  questions: count("Questions that the server put to the client."),
  answers: count("Replies to those questions."),
  refusedQuestions: count("Those replies that were errors."),
  tasks: count("Calls that became tasks."),
  taskPolls: count("Requests for tasks/get."),
  taskPollGapsMs: z.array(z.int()).describe("From each poll of a task to its next."),
  taskCancels: count("Requests for tasks/cancel."),
  authorizations: count("Authorization codes issued."),
  tokenRefreshes: count("Requests to refresh an access token."),
  openStreams: count("Streams that are open now."),
  cancelled: z.boolean().describe("The client gave up on a request, in either way."),
  cancelledAfterMs: z.int().nullable().describe("How long it had waited, the first time."),
  hangUps: count("Requests whose connection the client closed while it awaited them."),
  cancelNotices: count("notifications/cancelled that were accepted, but for listening streams."),
  lateCancelNotices: count("Those that named a request that had had its answer."),
  unmatchedCancelNotices: count("Those that could have meant several requests, or none."),
  mistakes: z.record(z.string(), z.int()).describe("Requests that broke a rule, by its code."),
  inexact: z.array(z.string()).describe("The facts that may be too low, or incomplete."),
});

export type Facts = z.infer<typeof factsSchema>;
export type ToolFacts = z.infer<typeof toolFactsSchema>;

/** The facts that are counted as requests come and go. The others are read off the open ones. */
export type CountedFacts = Omit<Facts, "dueExecutions" | "openStreams" | "tools">;

export const freshFacts = (): CountedFacts => ({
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
  processStarts: 0,
  listRequests: 0,
  reads: 0,
  pagesOffered: 0,
  pagesFetched: 0,
  listens: 0,
  peakListensPerSecond: 0,
  resumes: 0,
  injected: 0,
  questions: 0,
  answers: 0,
  refusedQuestions: 0,
  tasks: 0,
  taskPolls: 0,
  taskPollGapsMs: [],
  taskCancels: 0,
  authorizations: 0,
  tokenRefreshes: 0,
  cancelled: false,
  cancelledAfterMs: null,
  hangUps: 0,
  cancelNotices: 0,
  lateCancelNotices: 0,
  unmatchedCancelNotices: 0,
  mistakes: {},
  inexact: [],
});

/** What a forgotten failure makes inexact. */
export const RETRY_FACTS = ["retries", "retryGapsMs", "repeatedExecutions", "tools"] as const;
