import { Grid, Panel, Row, Text, useFormat } from "../../ui";
import { useBench } from "../bench";
import { groupBy } from "../graph";
import { toneOf } from "../look";
import { AnswerLink } from "../NextMove";
import { NodeRow } from "../NodeRow";
import { Paged } from "../Paged";
import { Aside, Section } from "../Section";
import { useWords } from "../words";
import styles from "./modes.module.css";
import { NoPlan } from "./NoPlan";

const LANES = ["ready", "running", "blocked", "ended"] as const;
const UNSETTLED = ["running", "blocked", "unknown", "failed"] as const;

export function Run() {
  const { frontier } = useBench().graph.document.graph;
  return (
    <>
      <Requests />
      {frontier.length > 0 && <Frontier />}
      <Calls />
      {frontier.length === 0 && (
        <Panel>
          <NoPlan />
        </Panel>
      )}
    </>
  );
}

function Requests() {
  const t = useWords();
  const { graph } = useBench();
  const pending = graph.ofType("approval").filter((node) => node.status === "pending");
  if (!pending.length) return null;
  return (
    <Panel flush title={t("overview.waiting")}>
      <Paged items={pending} size={5} nodeOf={(node) => node.id}>
        {(node) => (
          <div className={styles.twig}>
            <NodeRow id={node.id}>
              {graph
                .named(graph.neighbours(node.id))
                .slice(0, 1)
                .map((about) => (
                  <Text key={about.id} lines={2}>
                    {about.title}
                  </Text>
                ))}
            </NodeRow>
            {node.facts.request && <AnswerLink request={node.facts.request} />}
          </div>
        )}
      </Paged>
    </Panel>
  );
}

function Frontier() {
  const t = useWords();
  const { number } = useFormat();
  const { frontier, tracks } = useBench().graph.document.graph;
  const waves = new Map(tracks.schedule.flatMap((wave, index) => wave.map((id) => [id, index])));
  const waveOf = (id: string) => waves.get(id) ?? waves.size;
  const failedFirst = ({ state }: (typeof frontier)[number]) => Number(state !== "failed");
  const lanes = groupBy(
    frontier.toSorted((a, b) => failedFirst(a) - failedFirst(b) || waveOf(a.node) - waveOf(b.node)),
    ({ state }) => (state === "completed" || state === "failed" ? "ended" : state),
  );
  return (
    <Grid min={200} gap={3} className={styles.top}>
      {LANES.map((lane) => {
        const steps = lanes.get(lane) ?? [];
        const title = (
          <Row className={styles.heading} data-tone={toneOf(lane)}>
            {t(`lane.${lane}`)}
            <span className="muted">{number(steps.length)}</span>
          </Row>
        );
        return (
          <Panel key={lane} flush title={title}>
            <Paged items={steps} nodeOf={(step) => step.node}>
              {(step) => (
                <NodeRow id={step.node} bare={lane !== "ended"}>
                  {step.blocked_by.length > 0 &&
                    step.blocked_by.map(({ why }) => <Text key={why}>{why}</Text>)}
                </NodeRow>
              )}
            </Paged>
            {!steps.length && <Aside>{t(`laneEmpty.${lane}`)}</Aside>}
          </Panel>
        );
      })}
    </Grid>
  );
}

function Calls() {
  const t = useWords();
  const calls = useBench()
    .graph.ofType("step")
    .filter((node) => node.record.kind === "event");
  if (!calls.length) return null;
  const byState = groupBy(calls, (call) => call.status);
  const completed = byState.get("completed")?.length ?? 0;
  return (
    <Panel flush title={t("calls.title")} description={t("calls.hint", { completed, total: calls.length })}>
      {UNSETTLED.map((state) => {
        const nodes = byState.get(state);
        return (
          nodes && (
            <Section key={state} title={t(`type.${state}`)} count={nodes.length}>
              <Paged items={nodes} size={5} nodeOf={(node) => node.id}>
                {(node) => <NodeRow id={node.id} bare lead={`#${node.record.seq}`} />}
              </Paged>
            </Section>
          )
        );
      })}
      {completed === calls.length && <Aside>{t("calls.allDone")}</Aside>}
    </Panel>
  );
}
