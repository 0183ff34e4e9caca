import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import styles from "./Diff.module.css";
import { Stack } from "./Layout";
import { Text, Visible } from "./Text";
import { type DiffFile, readDiff } from "./unified";

const LINES_AT_FIRST = 300;
const LINES_AT_A_TIME = 2000;
const SIGNS = { added: "+", removed: "−", context: "", note: "" };

function File({ file: { path, lines } }: { file: DiffFile }) {
  const { t } = useTranslation();
  const [shown, setShown] = useState(LINES_AT_FIRST);
  const count = (kind: string) => lines.filter((line) => line.kind === kind).length;
  return (
    <details className={styles.file} open>
      <summary>
        <Text mono>{path || t("diff.changes")}</Text>
        <span className={styles.counts}>
          <span data-tone="ok">+{count("added")}</span> <span data-tone="danger">−{count("removed")}</span>
        </span>
      </summary>
      <div className={styles.lines}>
        {lines.slice(0, shown).map((line, index) => (
          <div key={index} className={styles.line} data-kind={line.kind}>
            <span className={styles.number}>{line.before}</span>
            <span className={styles.number}>{line.after}</span>
            <span className={styles.sign}>{SIGNS[line.kind]}</span>
            <code>
              <Visible text={line.text} />
            </code>
          </div>
        ))}
      </div>
      {lines.length > shown && (
        <Button size="small" className={styles.more} onClick={() => setShown(shown + LINES_AT_A_TIME)}>
          {t("diff.more", { count: lines.length - shown })}
        </Button>
      )}
    </details>
  );
}

/** A unified diff of one file or many. */
export function Diff({ patch }: { patch: string }) {
  const { t } = useTranslation();
  const files = useMemo(() => readDiff(patch), [patch]);
  if (!patch) return <p className="muted">{t("diff.none")}</p>;
  return (
    <Stack gap={2}>
      {files.map((file, index) => (
        <File key={index} file={file} />
      ))}
    </Stack>
  );
}
