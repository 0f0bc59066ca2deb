import claude from "./recipes/claude.json";
import codex from "./recipes/codex.json";
import copilot from "./recipes/copilot.json";
import gemini from "./recipes/gemini.json";
import opencode from "./recipes/opencode.json";
import qwen from "./recipes/qwen.json";

export const BUILT_IN = new Map(Object.entries({ codex, claude, gemini, qwen, opencode, copilot }));
export const AGENT_NAMES = [...BUILT_IN.keys()];
