import * as z from "zod";
import { ask } from "./ask.ts";
import { change } from "./change.ts";
import { cut } from "./cut.ts";
import { edit } from "./edit.ts";
import { error } from "./error.ts";
import { frame } from "./frame.ts";
import { inject } from "./inject.ts";
import { process } from "./process.ts";
import { reply } from "./reply.ts";
import { wait } from "./wait.ts";

export const effects = { reply, error, edit, inject, frame, wait, cut, change, ask, process };

const [, ...others] = Object.values(effects).map(({ schema }) => schema);

export const effectSchema = z.discriminatedUnion("effect", [reply.schema, ...others]);

export type Effect = z.input<typeof effectSchema>;
