import { Crosshair, Route, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button, CaptureBadge, Code, Row, Stack, Text, useSetParams } from "../ui";
import { useBench } from "./bench";
import styles from "./Detail.module.css";
import { DetailFacts } from "./DetailFacts";
import { EdgeNote } from "./EdgeNote";
import { FindingWords } from "./Findings";
import { type Edge, groupBy, type Node } from "./graph";
import { NextMove } from "./NextMove";
import { NodeRow, Status, TypeIcon } from "./NodeRow";
import { Paged } from "./Paged";
import { Aside, Section } from "./Section";
import { useWords } from "./words";

export function Detail({ node }: { node: Node }) {
  const t = useWords();
  const setParams = useSetParams();
  const { graph, select } = useBench();
  const panel = useRef<HTMLElement>(null);
  const findings = graph.document.findings.filter((finding) => finding.place === node.id);

  // The button that was pressed may be gone, as when it was one of this panel's own edges.
  useEffect(() => {
    if (document.activeElement === document.body) panel.current?.focus({ preventScroll: true });
  }, []);

  return (
    <aside
      ref={panel}
      id="node-detail"
      className={styles.detail}
      aria-label={t("detail.title")}
      tabIndex={-1}
    >
      <header className={styles.header}>
        <TypeIcon node={node} />
        <span className={styles.kind}>{t(`type.${node.type}`)}</span>
        {node.status !== node.type && <Status status={node.status} />}
        <CaptureBadge capture={node.capture} />
        <Button
          className={styles.close}
          variant="ghost"
          size="small"
          icon={X}
          label={t("detail.close")}
          onClick={() => select(null)}
        />
      </header>
      <Stack className={styles.body}>
        <h2>
          <Text>{graph.title(node)}</Text>
        </h2>
        {node.text && (
          <Code block copy maxHeight={240}>
            {node.text}
          </Code>
        )}
        <NextMove node={node} />
        <DetailFacts node={node} />
        <Row>
          <Button
            size="small"
            icon={Crosshair}
            onClick={() => setParams({ mode: "plan", view: "layers", focus: "1" }, { push: true })}
          >
            {t("detail.neighbourhood")}
          </Button>
          {node.type === "claim" && (
            <Button
              size="small"
              icon={Route}
              onClick={() => setParams({ mode: "evidence", claim: node.id }, { push: true })}
            >
              {t("detail.paths")}
            </Button>
          )}
        </Row>
      </Stack>
      <div className={styles.edges}>
        {findings.length > 0 && (
          <Section title={t("lint.title")}>
            {findings.map((finding) => (
              <Aside key={finding.message}>
                <FindingWords finding={finding} />
              </Aside>
            ))}
          </Section>
        )}
        <Edges way="out" edges={graph.outOf(node.id)} />
        <Edges way="in" edges={graph.into(node.id)} />
        {graph.neighbours(node.id).length === 0 && <Aside>{t("detail.noEdges")}</Aside>}
      </div>
    </aside>
  );
}

function Edges({ way, edges }: { way: "in" | "out"; edges: readonly Edge[] }) {
  const t = useWords();
  return [...groupBy(edges, (edge) => edge.relation)].map(([relation, alike]) => (
    <Section key={relation} title={t(`relation.${way}.${relation}`)} count={alike.length}>
      <Paged items={alike} size={5}>
        {(edge) => (
          <NodeRow id={way === "out" ? edge.target : edge.source}>
            <EdgeNote edge={edge} />
          </NodeRow>
        )}
      </Paged>
    </Section>
  ));
}
