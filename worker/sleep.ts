/** Resolves after `ms`, or rejects with the signal's reason. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  await within(ms, signal, () => () => {});
}

/**
 * Waits for whatever `subscribe` listens to, and gives undefined if `ms` pass first.
 * `subscribe` returns the function that stops it listening.
 */
export function within<T>(
  ms: number,
  signal: AbortSignal,
  subscribe: (deliver: (value: T) => void) => () => void,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const leave = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      unsubscribe();
    };
    const deliver = (value?: T) => {
      leave();
      resolve(value);
    };
    const abort = () => {
      leave();
      reject(signal.reason);
    };
    const timer = setTimeout(() => deliver(), ms);
    signal.addEventListener("abort", abort);
    const unsubscribe = subscribe(deliver);
  });
}
