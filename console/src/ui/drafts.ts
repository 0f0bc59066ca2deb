import { useSyncExternalStore } from "react";
import { ownAccount } from "../api/window-account.ts";
import { withStorage } from "./storage.ts";

/** What has been typed and not yet sent. It outlives a view and a reload, and is one account's in one tab. */

const KEY = "misfire-drafts";
/** It changes at each sign-out, which is how the browser's other tabs learn of one. */
const SIGN_OUT_KEY = "misfire-signed-out";
const listeners = new Set<() => void>();
let drafts: Record<string, unknown> | undefined;

const ownerOfDrafts = () =>
  `${ownAccount()} ${withStorage("localStorage", (it) => it.getItem(SIGN_OUT_KEY))}`;

function all(): Record<string, unknown> {
  if (drafts) return drafts;
  const kept = withStorage("sessionStorage", (it) => JSON.parse(it.getItem(KEY) ?? "null"));
  if (kept && kept.owner !== ownerOfDrafts()) forgetDrafts();
  drafts = kept?.owner === ownerOfDrafts() ? kept?.drafts : undefined;
  drafts ??= {};
  return drafts;
}

export const draftOf = (name: string): unknown => all()[name];

export function setDraft(name: string, value: unknown): void {
  drafts = { ...all(), [name]: value };
  const text = JSON.stringify({ owner: ownerOfDrafts(), drafts });
  withStorage("sessionStorage", (it) => it.setItem(KEY, text));
  for (const changed of listeners) changed();
}

const forgetDrafts = () => withStorage("sessionStorage", (it) => it.removeItem(KEY));

/** In every tab. */
export function forgetAllDrafts(): void {
  forgetDrafts();
  withStorage("localStorage", (it) => it.setItem(SIGN_OUT_KEY, `${Date.now()}`));
}

addEventListener("storage", ({ key }) => key === SIGN_OUT_KEY && forgetDrafts());

function subscribe(changed: () => void) {
  listeners.add(changed);
  return () => listeners.delete(changed);
}

/** Undefined is no draft. Each name is used for one type only. */
export function useDraft<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const value = useSyncExternalStore(subscribe, () => all()[name] as T | undefined);
  return [value, (changed) => setDraft(name, changed)];
}
