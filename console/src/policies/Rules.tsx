import { keepPreviousData } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { api } from "../api";
import {
  Dialog,
  Empty,
  ErrorNotice,
  Grid,
  Loading,
  Notice,
  Panel,
  printable,
  Row,
  SearchBox,
  Stat,
  useChoice,
  useFormat,
  useParam,
} from "../ui";
import { RuleDetail } from "./RuleDetail";
import { RuleTable } from "./RuleTable";
import { EFFECT_TONES, EFFECTS, matches, type Policy, ruleRows } from "./rows";

const PERIODS = ["1", "7", "30", "90"] as const;
const RECOUNT_MS = 30_000;

export function Rules({ policies }: { policies: readonly Policy[] }) {
  const { t } = useTranslation("policies");
  const { number } = useFormat();
  const [days, setDays] = useChoice<string>("days", ["7", ...PERIODS]);
  const [search, setSearch] = useParam("q");
  const [chosen, choose] = useParam("rule");
  // Counting reads events, which is too much work to repeat at every change of a run.
  const { data, error, refetch } = api.useQuery(
    "get",
    "/api/v1/policies/hits",
    { params: { query: { days: Number(days) } } },
    { staleTime: "static", gcTime: 0, refetchInterval: RECOUNT_MS, placeholderData: keepPreviousData },
  );
  if (!data && !error) return <Loading />;
  const rows = ruleRows(policies, data?.items ?? []);
  const shown = rows.filter((row) => matches(row, search));
  const open = rows.find(({ name }) => name === chosen);
  return (
    <>
      <Row>
        <SearchBox label={t("rules.search")} value={search} onChange={setSearch} />
        <select aria-label={t("rules.period")} value={days} onChange={(event) => setDays(event.target.value)}>
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              {t("rules.days", { count: Number(period) })}
            </option>
          ))}
        </select>
      </Row>
      <ErrorNotice error={error} onRetry={() => refetch()} />
      {!!data?.runs_left_out && (
        <Notice tone="warn">{t("rules.leftOut", { count: data.runs_left_out })}</Notice>
      )}
      {data && (
        <Grid min={140} gap={3}>
          {EFFECTS.map((effect) => {
            const sum = data.items.reduce((sum, hits) => sum + hits[effect], 0);
            return (
              <Stat
                key={effect}
                label={t(`effect.${effect}`)}
                value={number(sum)}
                hint={t(`effectMeaning.${effect}`)}
                tone={sum ? EFFECT_TONES[effect] : undefined}
              />
            );
          })}
        </Grid>
      )}
      <Panel flush title={t("rules.title")} description={data && t("rules.counted", { count: data.runs })}>
        {shown.length ? <RuleTable rows={shown} /> : <Empty title={t("rules.noMatch")} />}
      </Panel>
      <Dialog wide open={!!open} title={printable(chosen)} onClose={() => choose(null)}>
        {open && <RuleDetail row={open} days={Number(days)} />}
      </Dialog>
    </>
  );
}
