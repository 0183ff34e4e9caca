import { Badge, Row, Text } from "../ui";
import { useBench } from "./bench";
import type { Finding } from "./graph";
import { NodeRow } from "./NodeRow";
import { Paged } from "./Paged";
import { Aside } from "./Section";
import { useWords } from "./words";

export function FindingWords({ finding }: { finding: Finding }) {
  const t = useWords();
  return (
    <>
      <span>
        <Badge tone={finding.severity === "error" ? "danger" : "warn"}>
          {t(`lint.${finding.severity}`)}: {t(`lint.code.${finding.code}`)}
        </Badge>
      </span>
      <Text>{`${finding.message} ${finding.fix}`}</Text>
    </>
  );
}

export function Findings() {
  const t = useWords();
  const { graph } = useBench();
  const { findings } = graph.document;
  if (!findings.length) return <Aside>{t("lint.clean")}</Aside>;
  return (
    <Paged items={findings} size={6} nodeOf={(finding) => finding.place}>
      {(finding) =>
        graph.node(finding.place) ? (
          <NodeRow id={finding.place} bare>
            <FindingWords finding={finding} />
          </NodeRow>
        ) : (
          <Aside>
            <Row>
              <Text mono>{finding.place}</Text>
            </Row>
            <FindingWords finding={finding} />
          </Aside>
        )
      }
    </Paged>
  );
}
