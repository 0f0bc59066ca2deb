import * as z from "zod";
import { parseAsWritten } from "../../../core/numbers.ts";
import type { Change } from "../../../core/observation.ts";
import { validate } from "../../../core/validate.ts";
import type { Account } from "../../account/account.ts";
import type { AccountData } from "../../account/account-data.ts";
import type { Credential } from "../../account/credentials.ts";
import { otherAccount } from "../../account/refusals.ts";
import type { Env } from "../../env.ts";
import { parseBody } from "../../request-body.ts";

/** What the OpenAPI document says of a route. The same schemas check its input. */
export interface RouteSpec<Q = z.ZodObject, B = z.ZodType, R = z.ZodType> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  summary: string;
  /** By default, the API token or the console's cookie. */
  access?: "public" | "cookie";
  query?: Q;
  body?: B;
  /** By default, `limits.apiBodyBytes`. */
  maxBodyBytes?: number;
  response?: R;
  status?: number;
  /** What the live feed then says has changed. */
  changes?: Change;
}

/** What every route of an account is given. */
export interface Caller {
  env: Env;
  request: Request;
  account: Account;
  data: AccountData;
  credential: Credential;
  /** The origin of the MCP URLs that we hand out. */
  origin: string;
  /** The one parameter in the route's path. */
  param: string;
}

export interface Route extends RouteSpec {
  serve(caller: Caller): Promise<Response>;
}

const NO_QUERY = z.strictObject({});

export function route<Q extends z.ZodObject, B extends z.ZodType, R extends z.ZodType = z.ZodVoid>(
  spec: RouteSpec<Q, B, R>,
  handle: (
    caller: Caller,
    input: { query(): z.output<Q>; body(): z.output<B> },
  ) => Response | z.input<R> | Promise<Response | z.input<R>>,
): Route {
  return {
    ...spec,
    async serve(caller) {
      const text = await caller.request.text();
      // A form's unused fields arrive empty, and mean no more than absent ones.
      const given = [...new URL(caller.request.url).searchParams].filter(([, it]) => it !== "");
      const { account, ...search } = Object.fromEntries(given);
      if (account !== undefined && account !== caller.account.id) throw otherAccount();
      if (!spec.query) validate(NO_QUERY, search);
      const result = await handle(caller, {
        query: () => validate(required(spec.query), search),
        body: () => validate(required(spec.body), readBody(text)),
      });
      if (spec.changes) caller.account.feed.announce(spec.changes);
      if (result instanceof Response) return result;
      if (result === undefined) return new Response(null, { status: 204 });
      return Response.json(result, { status: spec.status ?? 200 });
    },
  };
}

/** The first reading refuses what is no JSON, or is too deep for the second. */
function readBody(text: string): unknown {
  parseBody(text);
  return parseAsWritten(text);
}

function required<S>(schema: S | undefined): S {
  if (schema === undefined) throw new Error("The route declares no schema for this input");
  return schema;
}

/** A body that is made only as fast as it is read. */
export function streamed(parts: AsyncIterator<string>, headers: Record<string, string>): Response {
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await parts.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
  });
  return new Response(body, { headers });
}
