// SEED and RUNS widen the search: RUNS multiplies the number of cases.
const seed = Number(process.env.SEED ?? 20_260_728);

/** For fast-check. */
export const settings = (numRuns) => ({ seed, numRuns: numRuns * Number(process.env.RUNS ?? 1) });
