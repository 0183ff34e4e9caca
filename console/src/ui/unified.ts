export interface DiffLine {
  kind: "added" | "removed" | "context" | "note";
  text: string;
  before?: number;
  after?: number;
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/**
 * Reads a unified diff for display. Patch parsers refuse a diff that was cut short or redacted, or drop what they do
 * not know. Here every line but a file's header is kept, since a person approves what they see.
 */
export function readDiff(patch: string): DiffFile[] {
  const files: DiffFile[] = [];
  const rows = patch.replace(/\n$/, "").split("\n");
  let file: DiffFile | undefined;
  let hunk = { before: 0, after: 0, beforeEnd: 0, afterEnd: 0 };
  let awaitingNames = false;

  function open(path: string): DiffFile {
    const opened = { path, lines: [] };
    files.push(opened);
    hunk = { before: 0, after: 0, beforeEnd: 0, afterEnd: 0 };
    return opened;
  }

  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] ?? "";
    const next = rows[index + 1] ?? "";
    const inHunk = hunk.before < hunk.beforeEnd || hunk.after < hunk.afterEnd;
    if (row.startsWith("diff --git ")) {
      const names = row.slice("diff --git ".length);
      file = open(/^a\/(.*) b\/\1$/.exec(names)?.[1] ?? names);
      awaitingNames = true;
    } else if (!inHunk && row.startsWith("--- ") && next.startsWith("+++ ")) {
      if (!awaitingNames)
        file = open((next === "+++ /dev/null" ? row : next).slice(4).replace(/^[ab]\//, ""));
      awaitingNames = false;
      index++;
    } else if (!(awaitingNames && row.startsWith("index "))) {
      file ??= open("");
      const range = HUNK.exec(row);
      if (range) {
        const [before, after] = [Number(range[1]), Number(range[3])];
        hunk = {
          before,
          after,
          beforeEnd: before + Number(range[2] ?? 1),
          afterEnd: after + Number(range[4] ?? 1),
        };
      }
      const text = row.slice(1);
      if (row[0] === "+") file.lines.push({ kind: "added", text, after: inHunk ? hunk.after++ : undefined });
      else if (row[0] === "-")
        file.lines.push({ kind: "removed", text, before: inHunk ? hunk.before++ : undefined });
      else if (row[0] === " " && inHunk)
        file.lines.push({ kind: "context", text, before: hunk.before++, after: hunk.after++ });
      else file.lines.push({ kind: row[0] === " " ? "context" : "note", text: row[0] === " " ? text : row });
    }
  }
  return files;
}
