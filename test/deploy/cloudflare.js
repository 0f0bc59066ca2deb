import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";

export const ACCOUNT = "0".repeat(32);
export const SUBDOMAIN = "example";

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

/**
 * One account of Cloudflare's API on loopback, as much of it as the real Wrangler calls in a
 * deployment. It is also Wrangler's proxy, and lets nothing out.
 */
export class Cloudflare {
  namespaces = [];
  databases = [];
  projects = [];
  /** The deployed Worker: `{ bindings, metadata }`, with bindings by name. */
  worker;
  schedules = [];
  /** The form of the latest deployment to Pages. */
  pagesDeployment;
  /** What has been changed, in order. */
  changes = [];
  /** Requests that it has no answer to, and hosts that Wrangler tried to reach through it. */
  unexpected = [];
  /** A request that matches is refused, as it is for a token without the permission. */
  forbidden;
  #sqlite = new DatabaseSync(":memory:");
  #server = createServer((request, response) => this.#serve(request, response));

  async listen() {
    this.#server.on("connect", ({ url }, socket) => {
      this.unexpected.push(`CONNECT ${url}`);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  get tables() {
    const tables = this.#sqlite.prepare("select name from sqlite_master where type = 'table'");
    return tables.all().map(({ name }) => name);
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const line = `${request.method} ${url.pathname.replace(`/accounts/${ACCOUNT}`, "")}`;
    const body = new Response(await buffer(request), { headers: request.headers });
    response.setHeader("content-type", "application/json");
    try {
      if (this.forbidden?.test(line)) throw new Refusal(403, 9109, "Unauthorized");
      const route = this.#routes.find(([pattern]) => new RegExp(`^${pattern}$`).test(line));
      if (!route) {
        this.unexpected.push(line);
        throw new Refusal(404, 7003, `No route for ${line}`);
      }
      const result = Number(url.searchParams.get("page")) > 1 ? [] : await route[1](body);
      response.end(JSON.stringify({ success: true, errors: [], messages: [], result }));
    } catch ({ status = 400, code = 7500, message }) {
      response.statusCode = status;
      response.end(JSON.stringify({ success: false, errors: [{ code, message }], result: null }));
    }
  }

  #routes = [
    ["GET /storage/kv/namespaces", () => this.namespaces],
    ["POST /storage/kv/namespaces", (body) => this.#create("KV", this.namespaces, "id", body)],
    ["GET /d1/database", () => this.databases],
    ["POST /d1/database", (body) => this.#create("D1", this.databases, "uuid", body)],
    ["GET /d1/database/[^/]+", () => found(this.databases[0], 7404)],
    ["POST /d1/database/[^/]+/query", async (body) => this.#query(await body.json())],

    ["GET /workers/services/misfire", () => ({ default_environment: { script: this.#script() } })],
    ["GET /workers/scripts", () => (this.worker ? [this.#script()] : [])],
    ["GET /workers/scripts/misfire/secrets", () => this.#bindings("secret_text")],
    ["GET /workers/scripts/misfire/settings", () => ({ bindings: this.#bindings() })],
    ["GET /workers/scripts/misfire/deployments", () => ({ deployments: [] })],
    ["POST /workers/scripts/misfire/assets-upload-session", () => ({ jwt: "jwt", buckets: [] })],
    ["(PUT|POST) /workers/scripts/misfire(/versions)?", (body) => this.#upload(body)],
    ["POST /workers/scripts/misfire/deployments", () => ({ id: randomUUID() })],
    ["PATCH /workers/scripts/misfire/script-settings", () => ({})],
    ["GET /workers/subdomain", () => ({ subdomain: SUBDOMAIN })],
    ["GET /workers/workers/misfire", () => ({ subdomain: workersDev })],
    ["(GET|POST) /workers/scripts/misfire/subdomain", () => workersDev],
    ["PUT /workers/scripts/misfire/schedules", (body) => this.#schedule(body)],

    ["GET /pages/projects", () => this.projects],
    ["POST /pages/projects", (body) => this.#create("Pages", this.projects, "id", body, project)],
    ["GET /pages/projects/[^/]+", () => found(this.projects[0], 8000007)],
    ["GET /pages/projects/[^/]+/upload-token", () => ({ jwt: uploadToken })],
    ["POST /pages/assets/check-missing", () => []],
    ["POST /pages/assets/upsert-hashes", () => ({})],
    ["POST /pages/projects/[^/]+/deployments", (body) => this.#deployPages(body)],
    ["GET /pages/projects/[^/]+/deployments/1", () => pagesDeployment],
  ];

  async #create(what, list, idField, body, more) {
    list.push({ ...more, ...(await body.json()), [idField]: randomUUID() });
    this.changes.push(`create ${what}`);
    return list.at(-1);
  }

  #query({ sql }) {
    if (/^\s*select/i.test(sql))
      return [{ success: true, meta: {}, results: this.#sqlite.prepare(sql).all() }];
    this.#sqlite.exec(sql);
    if (/insert into "?d1_migrations/i.test(sql)) this.changes.push("migrate");
    return [{ success: true, meta: {}, results: [] }];
  }

  #script() {
    const { metadata } = found(this.worker, 10007);
    const migration_tag = metadata.migrations?.new_tag;
    return { id: "misfire", tag: "tag", tags: [], last_deployed_from: "wrangler", migration_tag };
  }

  #bindings(type) {
    const all = Object.values(found(this.worker, 10007).bindings);
    return all.filter((it) => !type || it.type === type).map(({ text: _, ...binding }) => binding);
  }

  /** A binding that an upload leaves out is gone, unless its type is one to keep. */
  async #upload(body) {
    const metadata = JSON.parse((await body.formData()).get("metadata"));
    const before = this.worker?.bindings ?? {};
    const bindings = [
      ...Object.values(before).filter(({ type }) => metadata.keep_bindings?.includes(type)),
      ...metadata.bindings.map((it) =>
        it.type === "inherit" ? found(before[it.name], 10057) : it,
      ),
    ];
    this.worker = {
      metadata: { ...this.worker?.metadata, ...metadata },
      bindings: Object.fromEntries(bindings.map((binding) => [binding.name, binding])),
    };
    this.changes.push("upload");
    return { id: randomUUID(), deployment_id: randomUUID(), resources: { script: {} } };
  }

  async #schedule(body) {
    this.schedules = await body.json();
    return { schedules: this.schedules };
  }

  async #deployPages(body) {
    this.pagesDeployment = await body.formData();
    this.changes.push("deploy Pages");
    return pagesDeployment;
  }
}

function found(value, code) {
  if (!value) throw new Refusal(404, code, "Not found");
  return value;
}

const workersDev = {
  enabled: true,
  previews_enabled: true,
  url: `https://misfire.${SUBDOMAIN}.workers.dev`,
};
const project = { subdomain: "misfire-console.pages.dev", domains: [], created_on: "2026-01-01" };
const uploadToken = `header.${btoa(JSON.stringify({ exp: 2 ** 32 }))}.signature`;
const pagesDeployment = {
  id: "1",
  url: "https://1.misfire-console.pages.dev",
  latest_stage: { name: "deploy", status: "success" },
};
