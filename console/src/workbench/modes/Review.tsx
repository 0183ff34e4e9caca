import { Grid, Panel, Stack, Text } from "../../ui";
import { useBench } from "../bench";
import { Findings } from "../Findings";
import { NodeRow } from "../NodeRow";
import { NodeList } from "../Paged";
import { Aside, Section } from "../Section";
import { useWords } from "../words";
import { STANDINGS, standings } from "./conclusions";
import styles from "./modes.module.css";

export function Review() {
  const t = useWords();
  const { graph } = useBench();
  const claims = standings(graph);
  const gaps = claims.get("gap") ?? [];
  const diagnoses = graph.nodes.filter((node) => node.record.kind === "diagnosis");
  const lacking = diagnoses.filter((node) => node.facts.missing || node.status === "abstained");
  const unasserted = diagnoses.filter((node) => node.type !== "claim" && !lacking.includes(node));
  const decisions = graph.ofType("decision").filter((node) => node.voice === "person");
  const sections = [
    ...STANDINGS.filter((each) => each !== "gap").map(
      (each) => [t(`standing.${each}`), claims.get(each) ?? []] as const,
    ),
    [t("review.noFault"), unasserted] as const,
    [t("review.decisions"), decisions] as const,
  ].filter(([, nodes]) => nodes.length);
  return (
    <Grid min={340} className={styles.top}>
      <Panel flush title={t("review.conclusions")} description={t("review.conclusionsHint")}>
        {sections.map(([title, nodes]) => (
          <Section key={title} title={title} count={nodes.length}>
            <NodeList nodes={nodes} />
          </Section>
        ))}
        {!sections.length && <Aside>{t("review.noConclusions")}</Aside>}
      </Panel>
      <Stack gap={4}>
        <Panel flush title={t("review.gaps")} description={t("review.gapsHint")}>
          {gaps.length > 0 && (
            <Section title={t("standing.gap")} count={gaps.length}>
              <NodeList nodes={gaps} size={6} />
            </Section>
          )}
          {lacking.length > 0 && (
            <Section title={t("review.lacking")} count={lacking.length}>
              {lacking.map((node) => (
                <NodeRow key={node.id} id={node.id}>
                  <Text>{node.facts.missing}</Text>
                </NodeRow>
              ))}
            </Section>
          )}
          {!gaps.length && !lacking.length && <Aside>{t("review.noGaps")}</Aside>}
        </Panel>
        <Panel flush title={t("lint.title")} description={t("lint.hint")}>
          <Findings />
        </Panel>
      </Stack>
    </Grid>
  );
}
