import { html, raw } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";

type Markup = HtmlEscapedString | Promise<HtmlEscapedString>;

const STYLE = `
body { margin: 0; background: light-dark(#f8f7f5, #121110); font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 32rem; margin: 12vh auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; font-weight: 600; letter-spacing: -0.02em }
button { margin-right: 0.25rem; padding: 0.5rem 1.25rem; border: 1px solid GrayText;
  border-radius: 0.4375rem; background: Canvas; color: inherit; font: inherit; cursor: pointer }`;

/** A small page of the Worker's own. It needs no script, and `html` escapes what is put in it. */
export async function page(title: string, content: Markup, status = 200): Promise<Response> {
  const document = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · Misfire</title>
<style>${raw(STYLE)}</style>
<main>
<h1>${title}</h1>
${content}
</main>
</html>`;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(STYLE));
  const hash = btoa(String.fromCharCode(...new Uint8Array(digest)));
  return new Response(document.toString(), {
    status,
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": `default-src 'none'; style-src 'sha256-${hash}'`,
    },
  });
}
