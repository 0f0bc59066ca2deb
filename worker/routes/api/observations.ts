import * as z from "zod";
import { observationSchema } from "../../../core/observation.ts";
import { Problem } from "../../../core/problem.ts";
import { invalid } from "../../../core/validate.ts";
import { EXPORT_FORMATS } from "../../record/export.ts";
import { type Filter, filterSchema } from "../../record/filter.ts";
import { type Caller, route, streamed } from "./route.ts";
import { digits } from "./schemas.ts";

/** A full record then takes 40 queries, and the free plan allows 50 in one invocation. */
const EXPORT_PAGE = 2500;

export const observationRoutes = [
  route(
    {
      method: "GET",
      path: "/api/observations",
      summary: "The record, newest first",
      query: filterSchema.extend({
        limit: digits("Give a whole number from 1 to 1000.")
          .pipe(z.int().min(1).max(1000))
          .default(100),
        cursor: digits("Give the nextCursor of the page before.").optional(),
      }),
      response: z.object({
        observations: z.array(observationSchema),
        nextCursor: z.string().nullable(),
      }),
    },
    async (caller, { query }) => {
      const { limit, cursor, ...filter } = query();
      const found = await caller.data.read(await resolve(filter, caller), limit + 1, cursor);
      const observations = found.slice(0, limit);
      return {
        observations,
        nextCursor: found.length > limit ? String(observations.at(-1)?.seq) : null,
      };
    },
  ),
  route(
    {
      method: "GET",
      path: "/api/observations/export",
      summary: "All rows that match, newest first, as JSON Lines or CSV",
      query: filterSchema.extend({ format: z.enum(["jsonl", "csv"]).default("jsonl") }),
      status: 200,
    },
    async (caller, { query }) => {
      const { format, ...given } = query();
      const filter = await resolve(given, caller);
      const { contentType, head, line } = EXPORT_FORMATS[format];
      // Read before the headers go out, so that an outage is a 503 and not an empty file.
      let page = await caller.data.read(filter, EXPORT_PAGE);
      async function* parts() {
        yield head + page.map(line).join("");
        while (page.length === EXPORT_PAGE) {
          page = await caller.data.read(filter, EXPORT_PAGE, page.at(-1)?.seq);
          yield page.map(line).join("");
        }
      }
      return streamed(parts(), {
        "content-type": contentType,
        "content-disposition": `attachment; filename="misfire-observations.${format}"`,
      });
    },
  ),
  route(
    {
      method: "DELETE",
      path: "/api/observations",
      summary: "Clear the record. Runs keep their facts",
      changes: "record",
    },
    async ({ data }) => {
      data.outbox.clear();
      // The rows are already hidden. If D1 is down, housekeeping deletes them later.
      await data.outbox.flush().catch(() => {});
    },
  ),
  route(
    {
      method: "GET",
      path: "/api/observations/live",
      summary: "A WebSocket of observations: each on arrival, and again whenever it changes",
      query: z.strictObject({
        changes: z
          .stringbool()
          .default(false)
          .describe(
            'Also send {"change": …} for runs, scripts, tokens, and a record that is cleared.',
          ),
      }),
      status: 101,
    },
    ({ request, account, credential }, { query }) => {
      if (request.headers.get("upgrade")?.toLowerCase() === "websocket")
        return account.follow(credential, query().changes);
      throw new Problem(
        426,
        "upgrade_required",
        "This route is a WebSocket. Open it as one, or GET /api/observations.",
      );
    },
  ),
];

async function resolve(filter: Filter, { data }: Caller): Promise<Filter> {
  if (filter.from !== undefined && filter.to !== undefined && filter.from > filter.to) {
    throw invalid([{ path: "from", message: 'It is later than "to". Swap them.' }]);
  }
  return filter.run === "current" ? { ...filter, run: (await data.currentRun()).id } : filter;
}
