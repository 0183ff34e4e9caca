import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, Code, CopyButton, Notice, Panel, Text } from "../ui";
import styles from "./Ask.module.css";
import { asMarkdown } from "./markdown";
import { Sentence } from "./Sentence";
import { type Citation, SourceDialog, Sources } from "./Sources";

type Statement = Schema<"Statement">;

export function Answer({ answer }: { answer: Schema<"InvestigationAnswer"> }) {
  const { t } = useTranslation("ask");
  const [opened, open] = useState<Citation>();
  const gaps = answer.gaps.length > 0 && (
    <ul className={styles.plain}>
      {[...new Set(answer.gaps)].map((gap) => (
        <li key={gap}>
          <Sentence>{gap}</Sentence>
        </li>
      ))}
    </ul>
  );
  if (!answer.sections.length)
    return (
      <Notice tone="warn" title={t("answer.declined")}>
        {gaps}
      </Notice>
    );
  const marks = ({ citations }: Statement) =>
    answer.citations
      .filter(({ number }) => citations.includes(number))
      .map((citation) => (
        <button
          key={citation.number}
          type="button"
          className={styles.mark}
          aria-label={t("answer.source", { number: citation.number, reference: citation.reference })}
          onClick={() => open(citation)}
        >
          {citation.number}
        </button>
      ));
  return (
    <>
      <Panel
        title={t("answer.title")}
        actions={
          <>
            <Badge outline>{t(`answer.writtenBy.${answer.written_by}`)}</Badge>
            <CopyButton text={asMarkdown(answer)} label={t("answer.copy")} />
          </>
        }
      >
        {answer.sections.map(({ name, title, statements }) => (
          <section key={name} className={styles.section}>
            <h3>
              <Text>{title}</Text>
            </h3>
            <ul>
              {statements.map((statement, index) => (
                <li
                  key={index}
                  data-code={statement.code || undefined}
                  style={{ marginInlineStart: `calc(${statement.depth} * var(--space-4))` }}
                >
                  {statement.code ? (
                    <Code block copy>
                      {statement.text}
                    </Code>
                  ) : (
                    <Sentence>{statement.text}</Sentence>
                  )}
                  <span className={styles.marks}>{marks(statement)}</span>
                </li>
              ))}
            </ul>
          </section>
        ))}
        {gaps && <Notice title={t("answer.gaps")}>{gaps}</Notice>}
      </Panel>
      <Sources citations={answer.citations} onOpen={open} />
      <SourceDialog citation={opened} onClose={() => open(undefined)} />
    </>
  );
}
