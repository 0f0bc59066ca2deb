/** The place of a secret in a text. */
export interface Span {
  start: number;
  end: number;
  /** What is shown in its place. By default, `<token>`. */
  standIn?: string | undefined;
}

/** Spans that overlap or touch get one stand-in, which is that of the first. */
export function replaceSpans(text: string, spans: Span[]): string {
  let result = "";
  let done = -1;
  for (const { start, end, standIn = "<token>" } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start > done) result += text.slice(Math.max(done, 0), start) + standIn;
    done = Math.max(done, end);
  }
  return result + text.slice(Math.max(done, 0));
}
