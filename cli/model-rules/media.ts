/** Rules on the images that a tool's result brings into a request. */

import { MIB } from "../../core/limits.ts";
import { documented, type Media, OPENAI, type Rule, reported } from "./rule.ts";

/** The formats that are taken, each with how its files start. */
const FORMATS = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

function formatOf({ data }: Media): string | undefined {
  const start = Buffer.from(data.slice(0, 16), "base64").toString("latin1");
  return Object.entries(FORMATS).find(([, pattern]) => pattern.test(start))?.[0];
}

const inEachImage =
  (describe: (image: Media) => string | false | undefined): Rule["check"] =>
  ({ media }) =>
    media
      .filter(({ mimeType }) => mimeType.startsWith("image/"))
      .flatMap((image) => describe(image) || [])
      .map((detail) => ({ detail }));

export const MEDIA_RULES: Rule[] = [
  {
    id: "image_format",
    refuses: "an image that is not PNG, JPEG, GIF or WebP",
    remedy: "Return the image as PNG or JPEG. An SVG can be returned as text.",
    sources: [
      reported(OPENAI, "yuji-hatakeyama/opencode-gpt-imagegen/pull/82", "2026-09-12"),
      documented(["messages"], "@anthropic-ai/sdk", "1.25.0"),
    ],
    check: inEachImage(({ mimeType }) => !(mimeType in FORMATS) && `An image is ${mimeType}.`),
  },
  {
    id: "image_svg",
    refuses: "an SVG as an image",
    remedy: "Return the SVG as text, or draw it as a PNG.",
    sources: [reported(["gemini"], "google/adk-python/issues/5693", "2026-05-13")],
    check: inEachImage(({ mimeType }) => mimeType.includes("svg") && `An image is ${mimeType}.`),
  },
  {
    id: "image_mislabelled",
    refuses: "an image whose bytes are not of its stated type",
    remedy: "Set mimeType from the image's bytes, and not from its file's name.",
    sources: [reported(["messages"], "llmsresearch/paperbanana/issues/58", "2026-02-26")],
    check: inEachImage((image) => {
      const format = formatOf(image) ?? image.mimeType;
      return format !== image.mimeType && `An image says ${image.mimeType}, and is ${format}.`;
    }),
  },
  {
    id: "image_empty",
    refuses: "an image with no data",
    remedy: "If there is no image, return an error or a text that says so.",
    sources: [reported(["messages"], "anthropics/claude-code/issues/8947", "2025-10-05")],
    check: inEachImage(({ data }) => data === "" && "An image has no data."),
  },
  {
    id: "image_over_5_mib",
    refuses: "an image of more than 5 MiB in base64",
    remedy: "Scale the image down, or compress it to less than 3.75 MiB.",
    sources: [reported(["messages"], "lobehub/lobehub/pull/14711", "2026-05-12")],
    check: inEachImage(
      ({ data }) => data.length > 5 * MIB && `An image has ${data.length} bytes of base64.`,
    ),
  },
];
