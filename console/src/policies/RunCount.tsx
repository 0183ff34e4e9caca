import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Notice, Text } from "../ui";

export const RUN_COUNTS = [20, 100, 300, 1000];

/** How many of the latest runs to read. */
export function RunCount({ value, onChange }: { value: number; onChange: (count: number) => void }) {
  const { t } = useTranslation("policies");
  return (
    <select
      aria-label={t("coverage.label")}
      value={value}
      onChange={(event) => onChange(Number(event.target.value))}
    >
      {RUN_COUNTS.map((count) => (
        <option key={count} value={count}>
          {t("coverage.latest", { number: count })}
        </option>
      ))}
    </select>
  );
}

/** Says so when an answer does not rest on every run. `command` reads them all. */
export function CoverageNotice({ coverage, command }: { coverage: Schema<"Coverage">; command: string }) {
  const { t } = useTranslation("policies");
  const { runs, more, out_of_time, skipped } = coverage;
  return (
    <>
      {more && (
        <Notice tone={out_of_time ? "warn" : "info"}>
          {t(out_of_time ? "coverage.outOfTime" : "coverage.more", { number: runs, command })}
        </Notice>
      )}
      {skipped.length > 0 && (
        <Notice tone="warn" title={t("coverage.skipped")}>
          <Text mono lines={3}>
            {skipped.join(", ")}
          </Text>
        </Notice>
      )}
    </>
  );
}
