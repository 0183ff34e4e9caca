import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Effects } from "../../inbox/Effects";
import {
  Button,
  CaptureBadge,
  Code,
  CopyButton,
  Diff,
  ErrorNotice,
  Loading,
  Notice,
  Row,
  Text,
  Time,
  useShortcut,
} from "../../ui";
import type { Outline } from "../outline";
import type { Run } from "../run";
import { TreeDiff } from "../TreeDiff";
import { DecisionDetail } from "./DecisionDetail";
import { Drift } from "./Drift";
import { CheckBadge, StateBadge } from "./EventBadges";
import styles from "./EventDetail.module.css";
import { EventFields } from "./EventFields";
import { isMachineText } from "./looks";
import { type Entry, PAGE, useEntries } from "./pages";
import { Section } from "./Section";

const OUTPUT_HEIGHT = 320;

interface Props {
  run: Run;
  seq: number;
  outline: Outline | undefined;
  onClose: () => void;
}

export function EventDetail({ run, seq, outline, onClose }: Props) {
  const { t } = useTranslation("runs");
  // A decision is on the event before it, and a call's result is most often just after.
  const { entries, failed } = useEntries(run.id, [seq - 1, seq, Math.min(seq + PAGE / 2, run.events)]);
  const entry = entries.get(seq);
  const title = t("detail.title", { seq: entry?.seq ?? seq });
  const check = outline?.checks.find((each) => each.seq === entry?.seq);
  useShortcut("Escape", t("detail.close"), onClose);
  return (
    <aside className={styles.detail} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {entry && (
          <Text truncate muted>
            {entry.tool || t(`kind.${entry.kind}`)}
          </Text>
        )}
        <span className={styles.actions}>
          <CopyButton text={location.href} label={t("detail.copyLink")} />
          <Button variant="ghost" size="small" icon={X} label={t("detail.close")} onClick={onClose} />
        </span>
      </header>
      <div className={styles.body} tabIndex={0}>
        <ErrorNotice error={failed?.error} onRetry={failed?.refetch} />
        {entry ? (
          <>
            <Row className={styles.standing}>
              {entry.time && (
                <span className="muted small">
                  <Time value={entry.time} format="full" />
                </span>
              )}
              {entry.capture !== run.capture && <CaptureBadge capture={entry.capture} />}
              <StateBadge entry={entry} />
              {check && <CheckBadge status={check.status} />}
            </Row>
            <Content run={run.id} entry={entry} result={resultOf(entry, entries)} outline={outline} />
          </>
        ) : (
          !failed && <Loading />
        )}
      </div>
    </aside>
  );
}

function Content({
  run,
  entry,
  result,
  outline,
}: {
  run: string;
  entry: Entry;
  result?: Entry;
  outline?: Outline;
}) {
  const { t } = useTranslation("runs");
  const changes =
    outline?.changes.filter(({ seq, calls }) => seq === entry.seq || calls.includes(entry.seq)) ?? [];
  return (
    <>
      {entry.kind === "check" && (
        <Code block copy>
          {entry.fields.command}
        </Code>
      )}
      {entry.text &&
        (entry.tool === "patch" ? (
          <Diff patch={entry.text} />
        ) : isMachineText(entry) ? (
          <Code block copy>
            {entry.text}
          </Code>
        ) : (
          <Text>{entry.text}</Text>
        ))}
      {entry.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          <Text>{warning}</Text>
        </Notice>
      ))}
      {entry.decision && <DecisionDetail run={run} decision={entry.decision} />}
      {outline?.hindsight
        .find(({ seq }) => seq === entry.seq)
        ?.findings.map((finding) => (
          <Drift key={finding.message} run={run} finding={finding} />
        ))}
      {changes.map(({ seq, before, after, certain }) => (
        <Section key={seq} title={t("detail.changed")} note={!certain && t("detail.uncertain")}>
          <TreeDiff run={run} before={before} after={after} />
        </Section>
      ))}
      {entry.patch && changes.length === 0 && (
        <Section title={t("detail.asked")} note={t("detail.askedAdvice")}>
          <Diff patch={entry.patch} />
        </Section>
      )}
      {result && (
        <Section title={t("kind.tool_result")} note={<StateBadge entry={result} />}>
          {result.text ? (
            <Code block copy maxHeight={OUTPUT_HEIGHT}>
              {result.text}
            </Code>
          ) : (
            <p className="muted small">{t("detail.noOutput")}</p>
          )}
        </Section>
      )}
      {entry.decision && <Effects call={entry.decision} />}
      <EventFields run={run} entry={entry} />
    </>
  );
}

function resultOf(call: Entry, entries: Map<number, Entry>): Entry | undefined {
  if (call.kind !== "tool_call" || (call.decision && call.decision.outcome !== "allow")) return undefined;
  return [...entries.values()].find(
    ({ kind, seq, fields }) =>
      kind === "tool_result" && seq > call.seq && fields.call_id === call.fields.call_id,
  );
}
