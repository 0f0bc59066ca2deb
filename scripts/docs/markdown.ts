export const code = (text: string) => `\`${text}\``;
export const prose = (text: string) => text.replace(/[|*<]/g, "\\$&");

export const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
