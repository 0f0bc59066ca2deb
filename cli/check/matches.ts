import { isObject } from "../../core/json.ts";
import { withPlainNumbers } from "../../core/numbers.ts";

/** Whether `actual` is as `wanted`, where an object may have more fields than are wanted. */
export const matches = (wanted: unknown, actual: unknown): boolean =>
  fits(withPlainNumbers(wanted), actual);

function fits(wanted: unknown, actual: unknown): boolean {
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(actual) &&
      actual.length === wanted.length &&
      wanted.every((item, index) => fits(item, actual[index]))
    );
  }
  if (!isObject(wanted)) return wanted === actual;
  return (
    isObject(actual) && Object.entries(wanted).every(([key, value]) => fits(value, actual[key]))
  );
}
