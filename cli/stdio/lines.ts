export const LINE_FEED = 0x0a;

/**
 * A stream's lines as bytes, which only a line feed ends. Of a line that is longer than
 * `maxBytes`, a little more than that is kept.
 */
export async function* byteLines(
  stream: AsyncIterable<Buffer>,
  maxBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<Buffer> {
  let [pieces, length]: [Buffer[], number] = [[], 0];
  for await (let chunk of stream) {
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)]);
      [pieces, length, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    if (length <= maxBytes) pieces.push(chunk);
    length += chunk.length;
  }
  if (length > 0) yield Buffer.concat(pieces);
}
