import { ClipboardCheck, LayoutGrid, Play, Route, Workflow } from "lucide-react";
import { useMemo } from "react";
import { Link } from "react-router";
import { type Schema, useOffline } from "../api";
import { Notice, SearchBox, Stack, Tabs, Text, useChoice, useParam, useSetParams, useShortcut } from "../ui";
import { type Bench, BenchContext } from "./bench";
import { Detail } from "./Detail";
import { CaseGraph } from "./graph";
import { Evidence } from "./modes/Evidence";
import { Overview } from "./modes/Overview";
import { Plan } from "./modes/Plan";
import { Review } from "./modes/Review";
import { Run } from "./modes/Run";
import { SearchResults } from "./Search";
import styles from "./Workbench.module.css";
import { useWords } from "./words";

const MODES = ["overview", "plan", "run", "review", "evidence"] as const;
type Mode = (typeof MODES)[number];
const CONTENT = { overview: Overview, plan: Plan, run: Run, review: Review, evidence: Evidence };
const ICONS = { overview: LayoutGrid, plan: Workflow, run: Play, review: ClipboardCheck, evidence: Route };

export function Workbench({ shown }: { shown: Schema<"Workbench"> }) {
  const t = useWords();
  const offline = useOffline();
  const setParams = useSetParams();
  const [mode] = useChoice("mode", MODES);
  const [nodeId] = useParam("node");
  const [query, search] = useParam("q");
  const graph = useMemo(() => new CaseGraph(shown), [shown]);
  const bench = useMemo<Bench>(
    () => ({ graph, selected: graph.node(nodeId), select: (node) => setParams({ node }, { push: true }) }),
    [graph, nodeId, setParams],
  );
  const setMode = (next: Mode) => setParams({ mode: next, claim: null }, { push: true });
  const { selected } = bench;
  useShortcut("d", t("keys.detail"), () => document.getElementById("node-detail")?.focus(), !!selected);
  useShortcut("Escape", t("detail.close"), () => bench.select(null), !!selected);

  const Content = CONTENT[mode];
  return (
    <BenchContext value={bench}>
      {MODES.map((each, index) => (
        <ModeKey key={each} keys={String(index + 1)} label={t(`mode.${each}`)} action={() => setMode(each)} />
      ))}
      <div className={styles.bench} data-detail={selected ? "" : undefined}>
        <Stack className={styles.main}>
          {nodeId && !selected && (
            <Notice tone="warn">
              <Text>{t("noSuchNode", { id: nodeId })}</Text>
            </Notice>
          )}
          {shown.recorded_elsewhere.map((run) => (
            <Notice
              key={run}
              action={!offline && <Link to={`/cases/${encodeURIComponent(run)}`}>{t("elsewhere.open")}</Link>}
            >
              <Text>{t("elsewhere.says", { run })}</Text>
            </Notice>
          ))}
          <Stack className={styles.modes}>
            <div className={styles.search}>
              <SearchBox label={t("search.label")} value={query} onChange={search} />
            </div>
            <Tabs
              label={t("modes")}
              value={mode}
              onChange={setMode}
              tabs={MODES.map((id) => ({ id, label: t(`mode.${id}`), icon: ICONS[id] }))}
            >
              {query.trim() && <SearchResults query={query} />}
              <Content />
            </Tabs>
          </Stack>
        </Stack>
        {selected && <Detail key={selected.id} node={selected} />}
      </div>
    </BenchContext>
  );
}

function ModeKey({ keys, label, action }: { keys: string; label: string; action: () => void }) {
  useShortcut(keys, label, action);
  return null;
}
