// What the watchdog runs once Misfire has been killed. Its arguments are process ids and a mark.
import { killFamilies, killMarked } from "./kill.ts";

const isPid = (word: string) => /^\d+$/.test(word);
const doomed = process.argv.slice(2);

killFamilies(doomed.filter(isPid).map(Number));
for (const mark of doomed.filter((word) => !isPid(word))) killMarked(mark);
