import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Every byte under a folder, to be searched for what must or must not be stored. */
export const storedBytes = (folder) =>
  Buffer.concat(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name))),
  );
