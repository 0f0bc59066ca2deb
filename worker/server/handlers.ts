import { type McpServer, ProtocolError, ResourceNotFoundError } from "@modelcontextprotocol/server";
import * as z from "zod";
import { asObject, type JsonObject } from "../../core/json.ts";
import type { Introduction } from "../../core/upstream-messages.ts";
import { render, type Values } from "../script/template.ts";
import { blank } from "./blank.ts";
import { asListed, type Lists, type ServedTool } from "./lists.ts";
import type { TaskDesk } from "./tasks/desk.ts";

export interface Stock {
  lists: Lists;
  tasks: TaskDesk | undefined;
  /** Of the user's own server, if that is to do the work. */
  introduction: Introduction | undefined;
  values: Values;
  /** Gives the marker for a tool's description, in a run that has markers. */
  markerOf: ((tool: string) => string) | undefined;
}

type Serve = (server: McpServer["server"], stock: Stock) => void;

const listParams = z.looseObject({ cursor: z.string().optional() }).optional();

/** A script's own result, which may be odd on purpose, in place of the least one that the SDK takes. */
const asWritten = <T extends object>(least: T, written: JsonObject, values: Values): T => ({
  ...least,
  ...asObject(render(written, values)),
});

const tools: Serve = (server, { lists, tasks, values, markerOf }) => {
  // The result of a tool that is code could not be made again, so its call is never a task.
  const listed = (tool: ServedTool) => ({
    ...asListed(tool, values),
    ...(!tool.use && tasks?.listed),
    ...(markerOf && {
      description: `${tool.listed.description ?? ""} ${markerOf(tool.name)}`.trim(),
    }),
  });
  server.setRequestHandler("tools/list", { params: listParams }, (params) => {
    const { items, more } = lists.page("tools", lists.tools, params?.cursor);
    return { tools: items.map(listed), ...more };
  });
};

const resources: Serve = (server, { lists, introduction, values }) => {
  server.setRequestHandler("resources/list", ({ params }) => {
    const { items, more } = lists.page("resources", lists.all("resources"), params?.cursor);
    return { resources: items, ...more };
  });
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    const resource = lists.resources.find((resource) => resource.uri === uri);
    if (!resource && introduction) return blank({ contents: [] });
    if (!resource) throw new ResourceNotFoundError(uri);
    if (resource.contents)
      return asWritten(
        { contents: [] },
        { contents: resource.contents.map((it) => ({ uri, ...it })) },
        values,
      );
    const text = `This is ${resource.name}, a plain text resource from Misfire.`;
    return { contents: [{ uri, mimeType: resource.mimeType, text }] };
  });
  // A script announces a change itself, so there is nothing to remember.
  if (server.getCapabilities().resources?.subscribe) {
    server.setRequestHandler("resources/subscribe", () => ({}));
    server.setRequestHandler("resources/unsubscribe", () => ({}));
  }
  if (introduction)
    server.setRequestHandler("resources/templates/list", () => blank({ resourceTemplates: [] }));
};

const prompts: Serve = (server, { lists, introduction, values }) => {
  server.setRequestHandler("prompts/list", ({ params }) => {
    const { items, more } = lists.page("prompts", lists.all("prompts"), params?.cursor);
    return { prompts: items, ...more };
  });
  server.setRequestHandler("prompts/get", ({ params }) => {
    const prompt = lists.prompts.find(({ name }) => name === params.name);
    if (!prompt) {
      if (introduction) return blank({ messages: [] });
      throw new ProtocolError(-32602, `Prompt ${params.name} not found`);
    }
    const { description, messages } = prompt;
    if (messages) return asWritten({ messages: [] }, { description, messages }, values);
    const text = `Write one sentence about ${params.arguments?.topic ?? "testing MCP clients"}.`;
    return { messages: [{ role: "user", content: { type: "text", text } }] };
  });
};

const completions: Serve = (server, { introduction }) => {
  const none = { completion: { values: [] } };
  server.setRequestHandler("completion/complete", () =>
    introduction?.completes ? blank(none) : none,
  );
};

/** By capability. `McpServer` would repair or reject odd tools, and cannot page, so the lists are ours. */
export const HANDLERS = { tools, resources, prompts, completions };
