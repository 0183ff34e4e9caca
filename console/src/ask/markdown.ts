import type { Schema } from "../api";

function fenced(code: string): string {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `\n${fence}\n${code}\n${fence}\n`;
}

/** For a ticket or a chat, with its sources. */
export function asMarkdown({ sections, gaps, citations }: Schema<"InvestigationAnswer">): string {
  const line = ({ text, code, depth, citations }: Schema<"Statement">) =>
    (code ? fenced(text) : `${"  ".repeat(depth)}- ${text} `) +
    citations.map((number) => `[${number}]`).join("");
  return [
    ...sections.map(({ title, statements }) => [`## ${title}`, ...statements.map(line)].join("\n")),
    ...gaps.map((gap) => `> ${gap}`),
    citations.map(({ number, reference }) => `${number}. ${reference}`).join("\n"),
  ].join("\n\n");
}
