/** The scripts with which the model reads and calls tools, where it has only a tool that runs code. */

import * as z from "zod";
import { tryParse } from "../../../core/json.ts";
import type { Call } from "../../../core/plan.ts";
import { splitDeclaration } from "./declaration.ts";
import type { Offer } from "./offers.ts";

/** Codex cuts what a script prints at about 40,000 bytes, so the list is read in pieces. */
const PIECE = 30_000;

/** Prints one piece of the list, and how many there are. Its JSON is all ASCII, with no `<` or `>`. */
export const scriptForPiece = (index: number) => String.raw`
const all = typeof ALL_TOOLS === "undefined" ? Object.keys(tools).map((name) => ({ name })) : ALL_TOOLS;
const json = JSON.stringify(all).replace(/[^ -;=?-~]/g, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
text("<" + Math.ceil(json.length / ${PIECE}) + " pieces:" + json.slice(${index * PIECE}, ${(index + 1) * PIECE}) + ">");`;

export function readPiece(printed: string): { count: number; piece: string } | undefined {
  const [, count, piece] = /<(\d+) pieces:([^>]*)>/.exec(printed) ?? [];
  return piece === undefined ? undefined : { count: Number(count), piece };
}

const listSchema = z.array(z.object({ name: z.string(), description: z.string().optional() }));

/** Undefined if the pieces are not the whole list. */
export const offersInPieces = (pieces: string[]): Offer[] | undefined =>
  listSchema.safeParse(tryParse(pieces.join(""))).data?.map((tool) => ({
    ...tool,
    inputSchema: splitDeclaration(tool.description ?? "").schema,
    inCode: true,
  }));

/** It passes images on as Codex tells a model to, and prints the rest. */
export const scriptForCall = (name: string, args: Call["arguments"]) => `
const result = await tools[${JSON.stringify(name)}](${JSON.stringify(args)});
const images = typeof image === "undefined" ? [] : (result?.content ?? []).filter((block) => block.type === "image");
text(images.length > 0 ? { ...result, content: result.content.filter((block) => !images.includes(block)) } : result);
for (const block of images) image(block);`;
