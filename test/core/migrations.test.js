import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { tempFolder } from "../support/files.js";
import { start } from "../support/server.js";

test("a local server applies each migration once, and says so if one fails", async () => {
  const data = tempFolder();
  async function withServer(use) {
    const server = await start({ data });
    await use(server, await server.miniflare.getD1Database("DB")).finally(server.stop);
  }

  await withServer(async (server) => (await server.arm("baseline")).peer().call());
  await withServer(async (server, db) => {
    expect(await server.api.observations()).toHaveLength(1);
    const applied = await db.prepare("select name from d1_migrations order by id").raw();
    expect(applied.flat()).toEqual(readdirSync("migrations").filter((name) => name !== "meta"));
    await db.prepare("delete from d1_migrations").run();
  });
  await expect(start({ data })).rejects.toThrow(
    /could not be brought up to date.*already exists.*--data/,
  );
});
