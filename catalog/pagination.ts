import * as z from "zod";
import { clauses } from "../core/clauses.ts";
import { FACETS } from "../core/facets.ts";
import { call } from "../core/plan.ts";
import { invalid } from "../core/validate.ts";
import type { Effect } from "../worker/script/effects/index.ts";
import { always, scenario } from "./define.ts";
import { accepts, GIVES_UP } from "./expect.ts";

/** The cursor that leads to a page a second time, or to an empty one. */
const AGAIN = "again";
/** Trimming, escaping, decoding or reading it as a number would each change it. */
const AWKWARD = ' 007+/=&?%20 "é" ';

const size = z.int().min(1).max(1000);

export const pagination = scenario({
  id: "catalog.pagination",
  title: "A list in pages",
  summary: "One list comes in pages, by cursor. Everything listed works.",
  correctClient: { should: "Follows nextCursor until there is none." },
  legality: "legal",
  clause: clauses.pagination,
  expects: [
    "follows_pages",
    ...accepts(
      "fails_on_a_list_in_pages",
      "a list in pages",
      "Send each nextCursor back as it came, and join the pages.",
      "should",
    ),
  ],
  kinds: {
    none: { summary: "The pages are correct." },
    resources: {
      summary: "The pages are correct, and are those of the resources, whatever facet says.",
      steps: [{ do: "listResources" }, call("first")],
      needs: "listResources",
    },
    prompts: {
      summary: "The pages are correct, and are those of the prompts, whatever facet says.",
      steps: [{ do: "listPrompts" }, call("first")],
      needs: "listPrompts",
    },
    cursor_loop: {
      summary: "The page at fault leads back to itself.",
      correctClient: "Notices the repeated cursor or stops at a page limit.",
      legality: "unspecified",
      expects: ["backs_off"],
      mayFail: "It may refuse a list that never ends.",
    },
    duplicate_page: {
      summary: "The page at fault repeats the one before it. The rest follow.",
      correctClient: { should: "Reads to the end.", advice: "Offers each item once." },
      legality: "unspecified",
      expects: ["follows_pages", "offers_once"],
      mayFail: "It may refuse a list that repeats itself.",
    },
    error_after_page_n: {
      summary: "The page after the one at fault gives an error.",
      correctClient: "Reports the error, and does not pass off part of the list as all of it.",
      expects: [{ rule: "follows_pages", basis: "advice" }, ...GIVES_UP],
    },
    empty_cursor: {
      summary: "The nextCursor of the page at fault is an empty string, which works.",
      correctClient: {
        must: "On 2026-07-28, sends the empty cursor back as any other.",
        should: "Reads to the end.",
      },
      expects: [
        {
          rule: "follows_pages",
          cause: "stops_at_an_empty_cursor",
          about: "an empty cursor",
          basis: { modern: "must", legacy: "should" },
        },
      ],
    },
    empty_page: {
      summary: "After the page at fault comes one with no items, and a cursor to the rest.",
      expects: [{ rule: "follows_pages", cause: "stops_at_an_empty_page", about: "an empty page" }],
    },
    awkward_cursor: {
      summary:
        "The nextCursor of the page at fault has spaces, quotes and the characters of a URL.",
      correctClient: {
        must: "Treats the cursor as opaque, and sends it back unchanged.",
        should: "Reads to the end.",
      },
      expects: [
        { rule: "follows_pages", cause: "stops_at_an_odd_cursor", about: "an odd cursor" },
        "keeps_protocol",
      ],
    },
  },
  params: {
    facet: z.enum(FACETS).default("tools").describe("The list that has pages."),
    totalItems: size.default(10).describe("Items in the list, the standard ones included."),
    pageSize: size.default(3).describe("Items on a page."),
    faultAtPage: size.default(2).describe("The page at fault."),
  },
  script({ kind, faultAtPage: page, ...paging }) {
    if (kind === "resources" || kind === "prompts")
      return { server: { paging: { ...paging, facet: kind } } };
    const pages = Math.ceil(paging.totalItems / paging.pageSize);
    const last = kind === "cursor_loop" || kind === "duplicate_page" ? pages : pages - 1;
    if (kind !== "none" && page > last) {
      const message = `Got ${page}, but with ${pages} pages ${kind} would never happen. Lower it, or raise totalItems.`;
      throw invalid([{ path: "params.faultAtPage", message }]);
    }

    const at = (cursor: string | null, ...effects: Effect[]) =>
      always({ method: `${paging.facet}/list`, params: { "/cursor": cursor } }, ...effects);
    const onPage = (n: number, effect: Effect) => [
      ...(n === 1 ? [at(null, effect)] : []),
      at(`page-${n}`, effect),
    ];
    const leadTo = (cursor: string): Effect => ({
      effect: "edit",
      set: { "/result/nextCursor": cursor },
    });
    const serve = (n: number): Effect => ({
      effect: "edit",
      on: "request",
      set: { "/params/cursor": `page-${n}` },
    });
    const repeated = Math.max(page - 1, 1);

    const rules = {
      none: [],
      cursor_loop: onPage(page, leadTo(`page-${page}`)),
      duplicate_page: [...onPage(repeated, leadTo(AGAIN)), at(AGAIN, serve(repeated))],
      error_after_page_n: onPage(page + 1, {
        effect: "error",
        code: -32603,
        message: "This page could not be read",
      }),
      empty_cursor: [...onPage(page, leadTo("")), at("", serve(page + 1))],
      empty_page: [
        ...onPage(page, leadTo(AGAIN)),
        at(AGAIN, serve(page), { effect: "edit", set: { [`/result/${paging.facet}`]: [] } }),
      ],
      awkward_cursor: [...onPage(page, leadTo(AWKWARD)), at(AWKWARD, serve(page + 1))],
    };
    return { server: { paging }, rules: rules[kind] };
  },
  reached({ pagesOffered, pagesFetched, faults }, { rules = [] }) {
    if (rules.length === 0) return pagesOffered > 0;
    // The way to a duplicate or an empty page is laid on the page before it, where nothing is wrong yet.
    const duplicates = rules.some(({ when }) => when?.params?.["/cursor"] === AGAIN);
    return duplicates ? faults > 1 && pagesFetched > 0 : faults > 0;
  },
});
