/** How much of the model's context a server takes. */

/** The usual rule of thumb for English and JSON. Each model has a tokenizer of its own. */
const BYTES_PER_TOKEN = 4;

export interface Size {
  bytes: number;
  tokens: number;
}

/** Of the tools and the instructions together. */
export interface Sizes extends Size {
  instructions: Size;
  /** The largest first. */
  tools: (Size & { name: string })[];
}

const sizeOf = (bytes: number): Size => ({ bytes, tokens: Math.ceil(bytes / BYTES_PER_TOKEN) });

/** A definition counts as its JSON, with no white space. */
export function sizesOf(tools: { name: string; definition: unknown }[], instructions = ""): Sizes {
  const each = tools
    .map(({ name, definition }) => ({
      name,
      ...sizeOf(Buffer.byteLength(JSON.stringify(definition))),
    }))
    .sort((a, b) => b.bytes - a.bytes);
  const own = sizeOf(Buffer.byteLength(instructions));
  const total = each.reduce((sum, { bytes }) => sum + bytes, own.bytes);
  return { ...sizeOf(total), instructions: own, tools: each };
}
