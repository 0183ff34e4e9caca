import { ArrowDownToLine } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button, Row, SearchBox, useChoice, useFormat, useParam } from "../../ui";
import type { Outline } from "../outline";
import { SHOWN } from "./rows";
import styles from "./Timeline.module.css";

interface Props {
  outline: Outline | undefined;
  /** How many rows a search has left. */
  found: number | undefined;
  /** Undefined for a run that has ended. */
  following: boolean | undefined;
  onFollow: (following: boolean) => void;
}

export function Toolbar({ outline, found, following, onFollow }: Props) {
  const { t } = useTranslation("runs");
  const { number } = useFormat();
  const [shown] = useChoice("show", SHOWN);
  const [, show] = useParam("show");
  const [q, search] = useParam("q");
  return (
    <Row>
      <fieldset className={styles.filters} aria-label={t("show.label")}>
        {SHOWN.map((choice) => {
          const count = choice === "all" ? undefined : outline?.marks[choice]?.length;
          return (
            <button
              key={choice}
              type="button"
              aria-pressed={choice === shown}
              onClick={() => show(choice === "all" ? null : choice)}
            >
              {t(`show.${choice}`)}
              {count !== undefined && <span> {number(count)}</span>}
            </button>
          );
        })}
      </fieldset>
      <SearchBox label={t("timeline.search")} value={q} onChange={search} />
      <span role="status" className="muted small">
        {found !== undefined && t("timeline.found", { number: number(found) })}
      </span>
      {following !== undefined && (
        <Button
          icon={ArrowDownToLine}
          className={styles.follow}
          aria-pressed={following}
          onClick={() => onFollow(!following)}
        >
          {t("timeline.follow")}
        </Button>
      )}
    </Row>
  );
}
