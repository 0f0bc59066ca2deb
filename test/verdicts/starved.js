// Lists the tools again on every list_changed. In its first storm it is as slow as on a busy machine.
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { drive } from "../../clients/drivers/drive.js";

const stormWasSeen = process.argv[2];

await drive(({ url }) => {
  const client = new Client({ name: "starved", version: "1" });
  const transport = new StreamableHTTPClientTransport(new URL(url));
  const isStarved = !existsSync(stormWasSeen);
  let changes = 0;
  let listing = Promise.resolve();
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
    if (++changes === 5) writeFileSync(stormWasSeen, "");
    listing = listing
      .then(() => isStarved && sleep(80))
      .then(() => client.listTools())
      // The last of them is cut off by the close.
      .catch(() => {});
  });
  return {
    connect: () => client.connect(transport),
    list: async () => (await client.listTools()).tools,
    call: (name, args) => client.callTool({ name, arguments: args }),
    close: () => transport.terminateSession().finally(() => client.close()),
  };
});
