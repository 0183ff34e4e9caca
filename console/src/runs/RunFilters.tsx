import { useTranslation } from "react-i18next";
import { useSearchParams } from "react-router";
import { Button, Row, SearchBox, useSetParams } from "../ui";
import styles from "./Runs.module.css";

export const LONGEST_SEARCH = 200;
const CHOICES = {
  phase: ["running", "stopped", "ended"],
  verdict: ["failed", "abstained", "healthy"],
  having: ["denied", "held", "drift"],
  capture: ["live", "reconstructed", "synthetic"],
} as const;
type Name = keyof typeof CHOICES;

/** What the address asks for. A value that the API does not know is left out. */
export function useRunFilters() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const chosen = <Choice extends string>(name: Name, choices: readonly Choice[]) =>
    choices.find((choice) => choice === params.get(name));
  const filters = {
    q: params.get("q")?.slice(0, LONGEST_SEARCH),
    phase: chosen("phase", CHOICES.phase),
    verdict: chosen("verdict", CHOICES.verdict),
    having: chosen("having", CHOICES.having),
    capture: chosen("capture", CHOICES.capture),
  };
  return {
    filters,
    filtered: Object.values(filters).some(Boolean),
    set: (name: Name | "q", value: string) => setParams({ [name]: value, page: null }),
    clear: () => setParams({ q: null, phase: null, verdict: null, having: null, capture: null, page: null }),
  };
}

export function RunFilters() {
  const { t } = useTranslation(["runs", "common", "diagnosis"]);
  const { filters, filtered, set, clear } = useRunFilters();
  const select = <Choice extends string>(
    name: Name,
    choices: readonly Choice[],
    word: (choice: Choice) => string,
  ) => (
    <select
      aria-label={t(`filter.${name}.label`)}
      value={filters[name] ?? ""}
      onChange={(event) => set(name, event.target.value)}
    >
      <option value="">{t(`filter.${name}.any`)}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {word(choice)}
        </option>
      ))}
    </select>
  );
  return (
    <Row role="search" className={styles.filters}>
      <SearchBox label={t("list.search")} value={filters.q ?? ""} onChange={(text) => set("q", text)} />
      {select("phase", CHOICES.phase, (phase) => t(`phase.${phase}`))}
      {select("verdict", CHOICES.verdict, (verdict) => t(`diagnosis:verdict.${verdict}`))}
      {select("having", CHOICES.having, (having) => t(`filter.having.${having}`))}
      {select("capture", CHOICES.capture, (capture) => t(`common:capture.${capture}.name`))}
      {filtered && (
        <Button variant="ghost" onClick={clear}>
          {t("clear")}
        </Button>
      )}
    </Row>
  );
}
