/** Thrown to end a response early. */
export class Cut extends Error {
  constructor(readonly how: "end" | "abort") {
    super("The script cut this response");
  }
}
