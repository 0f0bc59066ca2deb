import { UserError } from "../errors.ts";

/** Why a sweep did not do all of its work. */
export interface Stop {
  cause:
    | "control"
    | "no_recovery"
    | "before_each"
    | "no_requests"
    | "replaced"
    | "interrupted"
    | "error";
  message: string;
}

export class Stopped extends UserError {
  readonly stop: Stop["cause"];

  constructor(stop: Stop["cause"], message: string) {
    super(message);
    this.stop = stop;
  }
}
