import {
  Client as Client2,
  StreamableHTTPClientTransport as Transport2,
} from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";

const sdk1 = {
  name: "SDK 1.x",
  era: "legacy",
  Transport: Transport1,
  create(capabilities, elicit) {
    const client = new Client1({ name: "sdk-one", version: "1" }, { capabilities });
    if (elicit) client.setRequestHandler(ElicitRequestSchema, elicit);
    return client;
  },
};

const sdk2 = {
  name: "SDK 2.x",
  era: "modern",
  Transport: Transport2,
  create(capabilities, elicit) {
    const client = new Client2(
      { name: "sdk-two", version: "2" },
      { capabilities, versionNegotiation: { mode: "auto" } },
    );
    if (elicit) client.setRequestHandler("elicitation/create", elicit);
    return client;
  },
};

export const SDKS = [sdk1, sdk2];

/** An unchanged client of the official SDK, closed when the test ends. */
export async function connect(
  sdk,
  url,
  { elicit, transport = new sdk.Transport(new URL(url)) } = {},
) {
  const client = sdk.create(elicit ? { elicitation: {} } : {}, elicit);
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export const reportOf = (result) => JSON.parse(result.content[0].text);
