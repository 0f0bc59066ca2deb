/**
 * What the model APIs refuse. Our stand-in model accepts anything, where a real API rejects the whole
 * request over one tool. The rules come from the makers' docs and from public bug reports.
 */

import { groupBy } from "../../core/group.ts";
import { MEDIA_RULES } from "./media.ts";
import { NAME_RULES } from "./names.ts";
import { API_NAMES, type ApiId, type Flaw, type Media, type Rule, type Tool } from "./rule.ts";
import { SCHEMA_RULES } from "./schemas.ts";

export const RULES: Rule[] = [...NAME_RULES, ...SCHEMA_RULES, ...MEDIA_RULES];

export interface Breach extends Flaw {
  rule: Rule;
  /** Those that would refuse the request. */
  apis: ApiId[];
}

/** What an API would refuse in these tools and media. With no `api`, what any of them would. */
export function breachesOf(
  tools: Tool[],
  { api, media = [] }: { api?: ApiId; media?: Media[] } = {},
): Breach[] {
  return RULES.flatMap((rule) => {
    const apis = rule.sources.flatMap((source) => source.apis).filter((it) => !api || it === api);
    const flaws = apis.length > 0 ? rule.check({ tools, media }) : [];
    return flaws.map((flaw) => ({ ...flaw, rule, apis }));
  });
}

/** Such as "OpenAI's API and Gemini's API". */
export function nameApis(apis: ApiId[]): string {
  const bothOfOpenAi = apis.includes("chat") && apis.includes("responses");
  const names = apis.map((api) =>
    bothOfOpenAi && (api === "chat" || api === "responses") ? "OpenAI's API" : API_NAMES[api],
  );
  return new Intl.ListFormat("en-GB").format(new Set(names));
}

const MAX_DETAILS = 3;

/** The texts of a finding, for each rule that is broken. The caller adds the code and severity. */
export const describeBreaches = (breaches: Breach[]) =>
  [...groupBy(breaches, ({ rule }) => rule)].map(([rule, alike]) => {
    const apis = [...new Set(alike.flatMap((breach) => breach.apis))];
    const details = [...new Set(alike.map(({ detail }) => detail))];
    const more = details.length - MAX_DETAILS;
    const sources = rule.sources
      .filter((source) => source.apis.some((api) => apis.includes(api)))
      .map(({ url, date }) => `${url} (${date})`);
    return {
      cause: `refused_${rule.id}`,
      title: `A model's API would probably refuse ${rule.refuses}`,
      evidence: details.slice(0, MAX_DETAILS).join(" ") + (more > 0 ? ` And ${more} more.` : ""),
      why: `${nameApis(apis)} would reject the whole request, and so fail the conversation for every tool. We did not test this against the API. It is from ${sources.join(" and ")}.`,
      remedy: rule.remedy,
      /** The names of the tools that break it. */
      tools: [...new Set(alike.flatMap(({ tool }) => tool ?? []))],
    };
  });
