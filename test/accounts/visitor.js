import { randomUUID } from "node:crypto";
import { helpers } from "../support/server.js";

let visitors = 0;

/** An address that no other visitor has, so that limits per address do not join tests together. */
export function freshAddress() {
  visitors += 1;
  return { "cf-connecting-ip": `2001:db8::${visitors.toString(16)}` };
}

export const verified = (email) => ({ emails: [{ email, primary: true, verified: true }] });

/** A browser, as far as a server can tell: it keeps cookies, and says which page is asking. */
export class Visitor {
  /** By name: `{ value, path }`. */
  cookies = new Map();
  address = freshAddress();

  constructor(url) {
    this.url = url;
  }

  /** The Cookie header that goes to a path. */
  cookie(pathname = "/") {
    return [...this.cookies]
      .filter(([, { path }]) => pathname.startsWith(path))
      .map(([name, { value }]) => `${name}=${value}`)
      .join("; ");
  }

  async request(method, target, body, headers) {
    const url = new URL(target, this.url);
    const response = await fetch(url, {
      method,
      redirect: "manual",
      headers: {
        ...this.address,
        cookie: this.cookie(url.pathname),
        ...(method !== "GET" && { origin: this.url }),
        ...headers,
      },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const setCookies = response.headers.getSetCookie();
    for (const line of setCookies) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (/Max-Age=0\b/.test(line)) this.cookies.delete(name);
      else this.cookies.set(name, { value, path: /Path=([^;]+)/.exec(line)[1] });
    }
    const text = await response.text();
    const json = response.headers.get("content-type")?.includes("application/json")
      ? JSON.parse(text)
      : undefined;
    const { status, headers: got } = response;
    return { status, headers: got, location: got.get("location"), setCookies, text, json };
  }

  get(target) {
    return this.request("GET", target);
  }

  /** The whole round trip through a provider. Gives where it ends. */
  async signIn(standIns, provider, person) {
    const { location } = await this.get(`/auth/${provider}`);
    return (await this.get(standIns.consent(location, person))).location;
  }

  /** The address that is signed in, if any. */
  async email() {
    return (await this.get("/api/me")).json.email;
  }

  erase() {
    return this.request("DELETE", "/api/me", { confirm: "erase everything" });
  }
}

/** Somebody signed in with Google: their browser, what /api/me gives, and their API. */
export async function member({ url }, standIns, email = `${randomUUID()}@example.com`) {
  const browser = new Visitor(url);
  await browser.signIn(standIns, "google", verified(email));
  const { json: me } = await browser.get("/api/me");
  return { browser, me, ...helpers({ url, token: me.apiToken }) };
}

/** The live feed. `opened` says whether the server took it. */
export function liveFeed(url, headers) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/api/observations/live`, { headers });
  const rows = [];
  socket.onmessage = ({ data }) => rows.push(JSON.parse(data));
  const opened = new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  });
  // Not the close event: workerd sends its close frame at once, but may hold the connection for 10 s.
  const isOpen = () => socket.readyState === WebSocket.OPEN;
  return { rows, opened, isOpen, close: () => socket.close() };
}

export const bearer = (token) => ({ authorization: `Bearer ${token}` });
