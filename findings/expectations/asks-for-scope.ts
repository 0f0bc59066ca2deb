import { broken, type Expectation, type FindingText, met } from "../expectation.ts";
import { isAuthorization, scopesIn } from "../rows.ts";
import { quoted } from "../words.ts";

const PICKS_WRONG_SCOPE: FindingText = {
  cause: "picks_wrong_scope",
  severity: "low",
  title: "Does not ask for the scopes that the server names",
  why: "Its token lacks what the first request needs, or the server refuses a scope that it does not know.",
  remedy:
    "Use the scope of the challenge, or else all of the resource's scopes_supported, or else none.",
};

export const scopeWords = (scopes: string[]): string =>
  scopes.length > 0 ? quoted(scopes.join(" ")) : "no scope";

export const asksForScope: Expectation = {
  says: "First asks to be authorized for the scopes in `value`",
  code: "mistake",
  value: "the scopes, with spaces between them",
  needs: [],
  check({ rows }, { value }) {
    const first = rows.find(isAuthorization);
    if (!first) return undefined;
    const [asked, wanted] = [scopesIn(first.params?.scope), scopesIn(value)];
    if (wanted.length > 0 ? wanted.every((scope) => asked.includes(scope)) : asked.length === 0)
      return met();
    const evidence = `The client was to ask for ${scopeWords(wanted)}, and asked for ${scopeWords(asked)}.`;
    return broken(PICKS_WRONG_SCOPE, evidence);
  },
};
