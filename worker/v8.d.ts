interface ErrorConstructor {
  /** How many frames V8 captures for an error. */
  stackTraceLimit: number;
}
