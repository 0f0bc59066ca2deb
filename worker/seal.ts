import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const SIGNATURE_DIGITS = 32;
const SEALS_KEPT = 1000;

export const randomId = (bytes = 6) => bytesToHex(randomBytes(bytes));

/** Compares in a time that does not depend on where the two differ. */
export function sameSecret(given: string, expected: string): boolean {
  let difference = given.length ^ expected.length;
  for (let i = 0; i < given.length; i++) {
    difference |= given.charCodeAt(i) ^ expected.charCodeAt(i % expected.length);
  }
  return difference === 0;
}

/**
 * Signs and checks short values with a key of their own per purpose, so that a value sealed
 * for one use is worthless for another. It is synchronous, unlike Web Crypto, which lets a
 * request be counted without giving way to the next one.
 */
export class Sealer {
  static #latest: Sealer | undefined;
  readonly #secret: string;
  readonly #keyed = new Map<string, ReturnType<typeof hmac.create>>();
  /** A client sends the same credential with every request, so recent signatures are kept. */
  readonly #signatures = new Map<string, string>();

  /** The sealer of a secret. It is kept, so that keys are derived once and not per request. */
  static of(secret: string): Sealer {
    if (!Sealer.#latest || Sealer.#latest.#secret !== secret) Sealer.#latest = new Sealer(secret);
    return Sealer.#latest;
  }

  private constructor(secret: string) {
    this.#secret = secret;
  }

  /** A keyed hash, in hexadecimal. */
  digest(purpose: string, text: string, digits = SIGNATURE_DIGITS): string {
    let keyed = this.#keyed.get(purpose);
    if (!keyed) {
      keyed = hmac.create(sha256, hmac(sha256, utf8ToBytes(this.#secret), utf8ToBytes(purpose)));
      this.#keyed.set(purpose, keyed);
    }
    return bytesToHex(keyed.clone().update(utf8ToBytes(text)).digest()).slice(0, digits);
  }

  /** `purpose_field_…_signature`. The fields stay readable, and must not contain `_`. */
  seal(purpose: string, fields: (string | number)[]): string {
    const payload = fields.join("_");
    const claim = `${purpose}_${payload}`;
    const signature = this.#signatures.get(claim) ?? this.digest(purpose, payload);
    if (this.#signatures.size >= SEALS_KEPT) this.#signatures.clear();
    this.#signatures.set(claim, signature);
    return `${claim}_${signature}`;
  }

  /** The fields of a value that was sealed for this purpose, or undefined. */
  unseal(purpose: string, sealed: string): string[] | undefined {
    if (sealed.length > 256 || !sealed.startsWith(`${purpose}_`)) return undefined;
    const fields = sealed.split("_").slice(1, -1);
    return sameSecret(sealed, this.seal(purpose, fields)) ? fields : undefined;
  }
}
