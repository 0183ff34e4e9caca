import { SearchX } from "lucide-react";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  Button,
  Empty,
  ErrorNotice,
  Loading,
  Notice,
  Panel,
  useChoice,
  useParam,
  useSetParams,
} from "../../ui";
import { useOutline } from "../outline";
import { RunFacts } from "../RunFacts";
import { LONGEST_SEARCH } from "../RunFilters";
import type { Run } from "../run";
import { EventDetail } from "./EventDetail";
import { EventList } from "./EventList";
import { useMatches } from "./matches";
import { Overview } from "./Overview";
import { useEntries } from "./pages";
import { SHOWN, useRows } from "./rows";
import { useSelection } from "./selection";
import styles from "./Timeline.module.css";
import { Toolbar } from "./Toolbar";

export function Timeline({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  const setParams = useSetParams();
  const [shown] = useChoice("show", SHOWN);
  const q = useParam("q")[0].slice(0, LONGEST_SEARCH);
  const selection = useSelection(run);
  const [following, setFollowing] = useState(run.phase !== "ended" && !selection.asked);

  // The outline reads the whole run. It waits for the first page that is looked at, which does not.
  const first = selection.seq ?? (following ? run.events : 1);
  const opening = useEntries(run.id, selection.locating ? [] : [first]);
  const outline = useOutline(run.id, opening.entries.size > 0);
  const decisions = useMemo(
    () => [...opening.entries].flatMap(([seq, entry]) => (seq === entry.seq ? [] : [seq])),
    [opening.entries],
  );
  const matches = useMatches(
    run,
    useMemo(() => (q ? { q } : undefined), [q]),
  );
  const rows = useRows({
    events: run.events,
    outline: outline.data,
    decisions,
    shown,
    matches: matches.seqs,
  });
  const ready = !selection.locating && (shown === "all" || outline.data) && (!q || matches.seqs);
  const error = opening.failed?.error ?? outline.error ?? matches.error ?? selection.error;

  function select(seq?: number) {
    setFollowing(false);
    selection.select(seq);
  }

  return (
    <>
      <Toolbar
        outline={outline.data}
        found={q && ready ? rows.length : undefined}
        following={run.phase === "ended" ? undefined : following}
        onFollow={setFollowing}
      />
      <ErrorNotice error={error} />
      {selection.unknown && (
        <Notice tone="warn">{t("timeline.noSuchEvent", { name: selection.unknown })}</Notice>
      )}
      <div className={styles.split} data-selected={selection.seq}>
        <Panel flush className={styles.events}>
          <Overview outline={outline.data} selected={selection.seq} onSelect={select} />
          {!ready ? (
            !error && <Loading />
          ) : rows.length > 0 ? (
            <EventList
              key={`${shown} ${q}`}
              run={run.id}
              rows={rows}
              outline={outline.data}
              selected={selection.seq}
              onSelect={select}
              following={following}
              onFollow={(atEnd) => setFollowing(atEnd && run.phase !== "ended" && !selection.asked)}
            />
          ) : (
            <Empty
              icon={SearchX}
              title={t("timeline.noMatch")}
              action={<Button onClick={() => setParams({ show: null, q: null })}>{t("clear")}</Button>}
            />
          )}
        </Panel>
        {selection.seq ? (
          <EventDetail
            key={selection.seq}
            run={run}
            seq={selection.seq}
            outline={outline.data}
            onClose={() => select()}
          />
        ) : (
          <Panel title={t("about.title")} className={styles.about}>
            <RunFacts run={run} />
          </Panel>
        )}
      </div>
    </>
  );
}
