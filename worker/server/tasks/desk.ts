import type { CallToolResult, McpServer, McpServerOptions } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../core/json.ts";
import type { CallContext } from "../../script/responder.ts";
import type { Conversation } from "../conversation.ts";
import { type Enquiry, enquiryOf } from "../enquiries.ts";
import type { Task, TaskBoard } from "./board.ts";

/** Tasks as one era has them, for the SDK's server that answers one request. */
export interface TaskDesk extends Pick<McpServerOptions, "capabilities" | "extensions"> {
  /** What tools/list adds to a tool that can run as a task. */
  listed?: JsonObject;
  serve?(server: McpServer["server"]): void;
  /** Makes a task of a call, and gives its handle. Absent if the client has not asked for one. */
  begin?(tool: string, invocation: number): CallToolResult;
}

export interface DeskParts {
  board: TaskBoard;
  call: CallContext;
  conversation(): Conversation;
  /** What the call of a completed task would have given. */
  resultOf(task: Task): JsonObject;
}

export const enquiriesOf = ({ setup }: TaskBoard): Enquiry[] => setup.questions.map(enquiryOf);

export function createTask({ board, call, conversation }: DeskParts, tool: string, number: number) {
  const { abilities } = conversation();
  const canAsk = enquiriesOf(board).every(({ needs }) => abilities[needs]);
  call.report("task");
  return board.create(tool, number, canAsk);
}

/** What both eras say of a task in the same words. */
export const describe = ({ id, status, createdAt, updatedAt }: Task, { error }: TaskBoard) => ({
  taskId: id,
  status,
  ...(status === "failed" && { statusMessage: error.message }),
  createdAt: new Date(createdAt).toISOString(),
  lastUpdatedAt: new Date(updatedAt).toISOString(),
});
