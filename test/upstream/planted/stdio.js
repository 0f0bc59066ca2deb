// The sound server on stdio: node stdio.js [DEFECT]
import { createInterface } from "node:readline";
import { DEFECTS } from "./defects.js";
import { repliesTo } from "./sound.js";

const defect = DEFECTS[process.argv[2]] ?? {};
defect.start?.();
createInterface({ input: process.stdin }).on("line", (line) => {
  for (const reply of repliesTo(JSON.parse(line), defect)) console.log(JSON.stringify(reply));
});
