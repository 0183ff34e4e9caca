import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Link, useParams } from "react-router";
import { hasEnded, useInvestigation } from "../api/investigation";
import { Fact, Facts, Loaded, Page, Panel, printable, Stack, Text, Time } from "../ui";
import { Answer } from "./Answer";
import styles from "./Ask.module.css";
import { PhaseBadge } from "./badges";
import { Controls } from "./Controls";
import { written } from "./inputs";
import { Memories } from "./Memories";
import { Method } from "./Method";
import { callsOf, type Investigation, type NodeName, progressOf, visitsOf } from "./progress";
import { Standing } from "./Standing";
import { State } from "./State";
import { Steps } from "./Steps";
import { ToolCalls } from "./ToolCalls";
import { WorkflowGraph } from "./WorkflowGraph";

export function InvestigationPage() {
  const { id = "" } = useParams();
  return <Followed key={id} id={id} />;
}

function Followed({ id }: { id: string }) {
  const { t } = useTranslation(["ask", "common"]);
  const query = useInvestigation(id);
  const investigation = query.data?.investigation;
  const [chosen, choose] = useState<NodeName[]>();
  const breakpoints = chosen ?? investigation?.breakpoints ?? [];
  return (
    <Page
      title={investigation?.question.text.slice(0, 200) ?? id}
      parent={{ to: "/ask", label: t("common:nav.ask") }}
      badges={<span role="status">{investigation && <PhaseBadge phase={investigation.phase} />}</span>}
      actions={
        investigation && (
          <Controls investigation={investigation} breakpoints={breakpoints} onSteered={query.refetch} />
        )
      }
    >
      <Loaded query={query}>
        {(followed) => {
          const { investigation, attended, events } = followed;
          const { phase, answer } = investigation;
          const visits = visitsOf(followed);
          return (
            <div className={styles.container}>
              <div className={styles.columns}>
                <Stack gap={4}>
                  <Asked investigation={investigation} />
                  <Standing investigation={investigation} attended={attended} />
                  {answer && <Answer answer={answer} />}
                  {!answer && <Steps visits={visits} />}
                  {(phase === "paused" || phase === "awaiting_approval") && (
                    <State key={events.length} id={investigation.id} />
                  )}
                  <ToolCalls calls={callsOf(investigation)} run={investigation.guarded_run} />
                  <Memories recalled={investigation.memories} />
                  {answer && <Steps visits={visits} />}
                </Stack>
                <Stack gap={4}>
                  <WorkflowGraph
                    hint={t(
                      `graph.hint.${phase === "paused" ? "paused" : hasEnded(phase) ? "ended" : "running"}`,
                    )}
                    progress={progressOf(visits)}
                    breakpoints={breakpoints}
                    onBreakpoints={choose}
                  />
                  <Method investigation={investigation} />
                </Stack>
              </div>
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Asked({
  investigation: { id, question, asked, asked_by, round },
}: {
  investigation: Investigation;
}) {
  const { t } = useTranslation("ask");
  const { text, run, repository, revision, follows, inputs } = question;
  const linked = (to: string, name: string) => (
    <Link to={`${to}/${encodeURIComponent(name)}`}>
      <Text mono>{name}</Text>
    </Link>
  );
  const plain = [
    [t("form.repository"), repository],
    [t("form.revision"), revision],
    ...Object.entries(inputs),
  ] as const;
  return (
    <Panel>
      <Text className={styles.asked}>{text}</Text>
      <Facts inline>
        <Fact label={t("history.asked")}>
          <Time value={asked} /> · <Text>{asked_by}</Text>
        </Fact>
        <Fact label={t("asked.id")}>
          <Text mono>{id}</Text>
        </Fact>
        {round > 1 && <Fact label={t("asked.round")}>{round}</Fact>}
        {run && (
          <Fact label={t("form.run")}>
            {run.startsWith("run_") ? linked("/runs", run) : <Text mono>{run}</Text>}
          </Fact>
        )}
        {follows && <Fact label={t("form.follows")}>{linked("/ask", follows)}</Fact>}
        {plain.map(
          ([label, value]) =>
            value !== "" && (
              <Fact key={label} label={printable(label)}>
                <Text mono lines={4}>
                  {written(value)}
                </Text>
              </Fact>
            ),
        )}
      </Facts>
    </Panel>
  );
}
