import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Tone } from "../../ui";
import type { Outline } from "../outline";
import styles from "./Timeline.module.css";

const SLOTS = 160;

interface Props {
  outline: Outline | undefined;
  selected: number | undefined;
  onSelect: (seq: number) => void;
}

/** Where in the run its notable events lie. It is for the pointer: the filters list the same events. */
export const Overview = memo(function Overview({ outline, selected, onSelect }: Props) {
  const { t } = useTranslation("runs");
  if (!outline) return <div className={styles.overview} />;
  const left = (seq: number) => `${((seq - 0.5) / outline.events) * 100}%`;
  const checks = (status: string) =>
    outline.checks.filter((check) => check.status === status).map(({ seq }) => seq);
  // Of those that share a slot, the later sort is shown.
  const sorts: [Tone, string, readonly number[] | undefined][] = [
    ["info", t("show.files"), outline.marks.files],
    ["ok", t("check.passed"), checks("passed")],
    ["danger", t("check.failed"), checks("failed")],
    ["violet", t("show.drift"), outline.marks.drift],
    ["warn", t("show.blocked"), outline.marks.blocked],
  ];
  const slots = new Map(
    sorts.flatMap(([tone, label, seqs = []]) =>
      seqs.map((seq) => [Math.floor((seq / outline.events) * SLOTS), { tone, label, seq }] as const),
    ),
  );
  return (
    <div className={styles.overview} aria-hidden>
      {[...slots.values()].map(({ tone, label, seq }) => (
        <button
          key={seq}
          type="button"
          tabIndex={-1}
          data-tone={tone}
          title={`${seq}: ${label}`}
          style={{ left: left(seq) }}
          onClick={() => onSelect(seq)}
        />
      ))}
      {selected && <i style={{ left: left(selected) }} />}
    </div>
  );
});
