import { useSyncExternalStore } from "react";
import { ownAccount } from "../api/window-account.ts";
import { withStorage } from "./storage.ts";

/** What has been typed and not yet sent. It outlives a view and a reload, and is one account's in one tab. */

const KEY = "misfire-drafts";
const listeners = new Set<() => void>();
let drafts: Record<string, unknown> | undefined;

function all(): Record<string, unknown> {
  if (drafts) return drafts;
  const kept = withStorage("sessionStorage", (it) => JSON.parse(it.getItem(KEY) ?? "null"));
  if (kept && kept.account !== ownAccount()) forgetDrafts();
  drafts = kept?.account === ownAccount() ? kept?.drafts : undefined;
  drafts ??= {};
  return drafts;
}

export function setDraft(name: string, value: unknown): void {
  drafts = { ...all(), [name]: value };
  const text = JSON.stringify({ account: ownAccount(), drafts });
  withStorage("sessionStorage", (it) => it.setItem(KEY, text));
  for (const changed of listeners) changed();
}

export const forgetDrafts = () => withStorage("sessionStorage", (it) => it.removeItem(KEY));

function subscribe(changed: () => void) {
  listeners.add(changed);
  return () => listeners.delete(changed);
}

/** Undefined is no draft. Each name is used for one type only. */
export function useDraft<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const value = useSyncExternalStore(subscribe, () => all()[name] as T | undefined);
  return [value, (changed) => setDraft(name, changed)];
}
