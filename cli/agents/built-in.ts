import claude from "./recipes/claude.json" with { type: "json" };
import codex from "./recipes/codex.json" with { type: "json" };
import copilot from "./recipes/copilot.json" with { type: "json" };
import gemini from "./recipes/gemini.json" with { type: "json" };
import opencode from "./recipes/opencode.json" with { type: "json" };
import qwen from "./recipes/qwen.json" with { type: "json" };

export const BUILT_IN = new Map(Object.entries({ codex, claude, gemini, qwen, opencode, copilot }));
export const AGENT_NAMES = [...BUILT_IN.keys()];
