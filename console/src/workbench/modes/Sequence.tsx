import { useState } from "react";
import { Badge, Panel, printable, Text, Time, useFormat } from "../../ui";
import { useBench } from "../bench";
import { groupBy } from "../graph";
import { NodeRow } from "../NodeRow";
import { Paged } from "../Paged";
import { Aside } from "../Section";
import { useWords } from "../words";
import styles from "./modes.module.css";

/** Four orders that are easily taken for one another, so no line joins one track to the next. */
export function Sequence() {
  return (
    <div className={styles.tracks}>
      <LedgerOrder />
      <Planned />
      <Schedule />
      <Observed />
    </div>
  );
}

function LedgerOrder() {
  const t = useWords();
  const { graph, selected } = useBench();
  const ledgers = Object.entries(graph.document.graph.tracks.ledger);
  const [choice, choose] = useState({ ledger: "", at: "" });
  const holding =
    selected?.id === choice.at ? undefined : ledgers.find(([, ids]) => selected && ids.includes(selected.id));
  const [ledger, ids] = holding ?? ledgers.find(([id]) => id === choice.ledger) ?? ledgers[0] ?? ["", []];
  const picker = ledgers.length > 1 && (
    <select
      aria-label={t("track.which")}
      value={ledger}
      onChange={(event) => choose({ ledger: event.target.value, at: selected?.id ?? "" })}
    >
      {ledgers.map(([id]) => (
        <option key={id} value={id}>
          {id === "case" ? t("track.entries") : printable(graph.node(id)?.title ?? id)}
        </option>
      ))}
    </select>
  );
  return (
    <Panel flush title={t("track.ledger")} description={t("track.ledgerHint")}>
      {picker && <Aside>{picker}</Aside>}
      <Paged key={ledger} items={ids} nodeOf={(id) => id}>
        {(id) => <NodeRow id={id} bare lead={graph.node(id)?.record.seq} />}
      </Paged>
    </Panel>
  );
}

function Planned() {
  const t = useWords();
  const { graph } = useBench();
  const planned = new Set(graph.document.graph.tracks.planned);
  const waits = graph.edges
    .filter((edge) => planned.has(edge.id))
    .map(({ source, relation, target }) =>
      relation === "precedes" ? { step: target, awaits: source } : { step: source, awaits: target },
    );
  const byStep = groupBy(waits, (wait) => wait.step);
  const steps = graph.nodes.filter((node) => byStep.has(node.id));
  return (
    <Panel flush title={t("track.planned")} description={t("track.plannedHint")}>
      <Paged items={steps} size={8} nodeOf={(step) => step.id}>
        {(step) => (
          <NodeRow id={step.id} bare>
            <Text lines={4}>
              {t("track.waitsFor", {
                what: byStep
                  .get(step.id)
                  ?.map(({ awaits }) => graph.node(awaits)?.title ?? awaits)
                  .join("; "),
              })}
            </Text>
          </NodeRow>
        )}
      </Paged>
      {!steps.length && <Aside>{t("track.nothingWaits")}</Aside>}
    </Panel>
  );
}

function Schedule() {
  const t = useWords();
  const { frontier, tracks } = useBench().graph.document.graph;
  const steps = tracks.schedule.flatMap((wave, index) => wave.map((id) => ({ id, wave: index + 1 })));
  return (
    <Panel flush title={t("track.schedule")} description={t("track.scheduleHint")}>
      <Paged items={steps} nodeOf={(step) => step.id}>
        {({ id, wave }) => <NodeRow id={id} bare lead={t("track.wave", { wave })} />}
      </Paged>
      {!frontier.length && <Aside>{t("track.nothingPlanned")}</Aside>}
      {steps.length < frontier.length && (
        <Aside>{t("track.cycle", { total: frontier.length - steps.length })}</Aside>
      )}
    </Panel>
  );
}

function Observed() {
  const t = useWords();
  const { duration } = useFormat();
  const timed = useBench()
    .graph.document.graph.tracks.observed.map((each) => {
      const start = Date.parse(each.started ?? "");
      return { ...each, start, ms: each.duration_ms ?? Date.parse(each.ended ?? "") - start };
    })
    .sort((a, b) => (a.start || Infinity) - (b.start || Infinity));
  const placed = timed.filter(({ start }) => start);
  const first = placed[0]?.start ?? 0;
  const span = placed.reduce((latest, { start, ms }) => Math.max(latest, start + (ms || 0) - first), 1);
  return (
    <Panel flush title={t("track.observed")} description={t("track.observedHint")}>
      <Paged items={timed} size={8} nodeOf={(each) => each.node}>
        {({ node, started, start, ms }) => (
          <NodeRow id={node} bare>
            <span>
              <Time value={started} format="clock" /> ·{" "}
              {Number.isNaN(ms) ? t("track.noEnd") : duration(ms / 1000)}
            </span>
            {started && (
              <span className={styles.timeline}>
                <span
                  style={{ left: `${((start - first) / span) * 99}%`, width: `${((ms || 0) / span) * 99}%` }}
                />
              </span>
            )}
          </NodeRow>
        )}
      </Paged>
      {!timed.length && (
        <Aside>
          <span>
            <Badge outline>{t("track.unavailable")}</Badge>
          </span>
          {t("track.untimed")}
        </Aside>
      )}
    </Panel>
  );
}
