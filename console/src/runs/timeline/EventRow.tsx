import { memo } from "react";
import { useTranslation } from "react-i18next";
import { Badge, Text, useFormat } from "../../ui";
import type { CheckStatus } from "../outline";
import { CheckBadge, DecisionBadge, StateBadge } from "./EventBadges";
import styles from "./EventList.module.css";
import { iconOf, isMachineText, toneOf } from "./looks";
import type { Entry } from "./pages";

interface Props {
  seq: number;
  /** Undefined until its page has come. */
  entry: Entry | undefined;
  check: CheckStatus | undefined;
  /** It is a snapshot that differs from the one before. */
  changed: boolean;
  drifts: boolean;
}

export const EventRow = memo(function EventRow({ seq, entry, check, changed, drifts }: Props) {
  const { t } = useTranslation("runs");
  const { clock } = useFormat();
  if (entry?.seq !== seq) {
    return (
      <div className={styles.row}>
        <span className={styles.seq}>{seq}</span>
        <span className={styles.pending} />
      </div>
    );
  }
  const Icon = iconOf(entry);
  const minor = entry.kind === "tool_result" || entry.kind === "snapshot";
  return (
    <div
      className={styles.row}
      data-tone={toneOf(entry) ?? (drifts ? "violet" : undefined)}
      data-minor={minor || undefined}
    >
      <span className={styles.seq}>{seq}</span>
      <span className={styles.time}>{entry.time && clock(new Date(entry.time))}</span>
      <Icon />
      <Text truncate className={styles.label}>
        {entry.tool || t(`kind.${entry.kind}`)}
      </Text>
      {entry.agent && (
        <Text truncate className={styles.agent}>
          {entry.agent}
        </Text>
      )}
      <Text truncate mono={isMachineText(entry)} className={styles.line}>
        {entry.line || (entry.kind === "tool_result" ? "–" : "")}
      </Text>
      <span className={styles.badges}>
        {changed ? <Badge tone="info">{t("timeline.changed")}</Badge> : <StateBadge entry={entry} />}
        {check && <CheckBadge status={check} />}
        {drifts && <Badge tone="violet">{t("show.drift")}</Badge>}
        {entry.decision && <DecisionBadge decision={entry.decision} />}
      </span>
    </div>
  );
});
