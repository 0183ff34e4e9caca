import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Sentence } from "../ask/Sentence";
import { Badge, Fact, Facts, Notice, Panel, Text, useFormat } from "../ui";
import styles from "./Knowledge.module.css";

const TONES = { ready: "ok", indexing: "accent", stalled: "warn", words_only: "warn" } as const;

export function Indexing({ stats }: { stats: Schema<"KnowledgeStats"> }) {
  const { t } = useTranslation("knowledge");
  const { number, percent } = useFormat();
  const { state, chunks, waiting, model, problem, fix } = stats.indexing;
  const used = Math.max(
    (stats.documents + stats.removed) / stats.max_documents,
    stats.characters / stats.max_characters,
  );
  const progress = t("index.progress", { done: number(chunks - waiting), all: number(chunks) });
  return (
    <Panel>
      <Facts inline>
        <Fact label={t("index.title")}>
          <span role="status">
            <Badge tone={TONES[state]}>{t(`index.state.${state}`)}</Badge>
          </span>
        </Fact>
        <Fact label={t("list.title")}>{number(stats.documents)}</Fact>
        <Fact label={t("chunks")}>{number(stats.chunks)}</Fact>
        <Fact label={t("index.sources")}>{number(stats.sources.length)}</Fact>
        <Fact label={t("index.used")}>{percent(used)}</Fact>
        {model && (
          <Fact label={t("index.model")}>
            <Text>{model}</Text>
          </Fact>
        )}
      </Facts>
      {(state === "indexing" || state === "stalled") && (
        <label className={styles.progress}>
          <progress value={chunks - waiting} max={chunks} />
          <span className="muted small">{progress}</span>
        </label>
      )}
      {problem && (
        <Notice tone="warn">
          <Sentence>{`${problem} ${fix}`}</Sentence>
        </Notice>
      )}
    </Panel>
  );
}
