/** They are installed without their scripts, so some have no link in node_modules/.bin that works. */
export const PROGRAMS = {
  codex: "@openai/codex/bin/codex.js",
  claude: "@anthropic-ai/claude-code-linux-x64/claude",
  copilot: "@github/copilot-linux-x64/copilot",
  gemini: "@google/gemini-cli/bundle/gemini.js",
  qwen: "@qwen-code/qwen-code/cli-entry.js",
  opencode: "opencode-linux-x64/bin/opencode",
};
