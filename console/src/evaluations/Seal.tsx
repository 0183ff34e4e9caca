import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Code, Field, Notice, Panel, Text, Time } from "../ui";
import styles from "./Evaluations.module.css";

type Props = { seal: Schema<"SealCheck"> };

export function Findings({ seal: { findings, more_findings } }: Props) {
  const { t } = useTranslation("evaluations");
  return (
    <Notice alert tone="danger" title={t("seal.broken")}>
      <ul className={styles.findings} tabIndex={0}>
        {findings.map(({ file, line, problem }) => (
          <li key={`${file}:${line}:${problem}`}>
            <Code>{line ? `${file}:${line}` : file}</Code> <Text>{problem}</Text>
          </li>
        ))}
        {more_findings > 0 && <li>{t("seal.moreFindings", { number: more_findings })}</li>}
      </ul>
    </Notice>
  );
}

/** Whoever forges a whole folder can seal it again, so only a digest from elsewhere proves which run this is. */
function Expected({ digest }: { digest: string }) {
  const { t } = useTranslation("evaluations");
  const [typed, setTyped] = useState("");
  const expected = typed
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, "");
  const verdict = expected.length !== digest.length ? "incomplete" : expected === digest ? "same" : "other";
  const tone = ({ incomplete: "info", same: "ok", other: "danger" } as const)[verdict];
  return (
    <>
      <Field label={t("seal.expected")} hint={t("seal.expectedHint")}>
        <input value={typed} spellCheck={false} onChange={(event) => setTyped(event.target.value)} />
      </Field>
      {expected && (
        <Notice alert tone={tone}>
          {t(`seal.${verdict}`)}
        </Notice>
      )}
    </>
  );
}

export function Seal({ seal }: Props) {
  const { t } = useTranslation("evaluations");
  const { holds, digest, checked, files, compared, notes } = seal;
  return (
    <Panel
      title={t("seal.title")}
      description={
        <>
          {t("seal.checked")} <Time value={checked} format="full" />
        </>
      }
    >
      <p>{holds ? t("seal.holds", { files, compared }) : t("seal.fails")}</p>
      {digest && (
        <Code block copy>
          {digest}
        </Code>
      )}
      {holds && digest && <Expected digest={digest} />}
      {notes.map((note) => (
        <p key={note} className="small">
          <Text muted>{note}</Text>
        </p>
      ))}
    </Panel>
  );
}
