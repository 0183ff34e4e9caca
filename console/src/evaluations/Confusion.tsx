import { useTranslation } from "react-i18next";
import { Panel } from "../ui";
import styles from "./Evaluations.module.css";

/** How much of the tone a cell takes, in percent. Past the second, its number loses contrast. */
const [PALEST, DEEPEST] = [14, 42];
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function Cell({ count, share, right }: { count: number; share: number; right: boolean }) {
  if (!count)
    return (
      <td className={styles.zero} data-diagonal={right || undefined}>
        0
      </td>
    );
  const background = `color-mix(in srgb, var(--tone) ${PALEST + (DEEPEST - PALEST) * share}%, var(--surface))`;
  return (
    <td data-tone={right ? "accent" : "danger"} data-diagonal={right || undefined} style={{ background }}>
      {count}
    </td>
  );
}

/** `counts` is by label, then by answer. */
export function Confusion({ counts }: { counts: Record<string, Record<string, number>> }) {
  const { t } = useTranslation("evaluations");
  const rows = Object.entries(counts);
  // "blocked" and "crashed" are never labels, and get a column only if they happened.
  const answers = Object.keys(rows[0]?.[1] ?? {}).filter(
    (answer) => answer in counts || rows.some(([, row]) => row[answer]),
  );
  const named = (outcome: string) => t(`outcome.${outcome}`, { defaultValue: outcome });
  const right = sum(rows.map(([label, row]) => row[label] ?? 0));
  const all = sum(rows.flatMap(([, row]) => Object.values(row)));
  return (
    <Panel title={t("confusion.title")} description={t("confusion.about", { right, all })}>
      <div className={styles.scroller} tabIndex={0}>
        <table className={styles.matrix} aria-label={t("confusion.title")}>
          <thead>
            <tr>
              <th scope="col">{t("confusion.corner")}</th>
              {answers.map((answer) => (
                <th key={answer} scope="col">
                  <span>{named(answer)}</span>
                </th>
              ))}
              <th scope="col">
                <span>{t("assets")}</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([label, row]) => {
              const total = sum(Object.values(row));
              return (
                <tr key={label}>
                  <th scope="row">{named(label)}</th>
                  {answers.map((answer) => {
                    const count = row[answer] ?? 0;
                    return <Cell key={answer} count={count} share={count / total} right={answer === label} />;
                  })}
                  <td className={styles.total}>{total}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
