import { markup } from "../../markup.ts";

export const badge = (word: string) =>
  markup`<span class="badge" data-badge="${word}">${word}</span>`;

export const anchorOf = (caseId: string) => `case-${caseId}`;

export const caseLink = (id: string) =>
  markup`<a class="chip" href="#${encodeURIComponent(anchorOf(id))}">${id}</a> `;

export const clauseLink = (url: string) =>
  url.startsWith("https://") && markup`<a href="${url}" rel="noreferrer">the clause</a>`;

export const duration = (ms: number) =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
