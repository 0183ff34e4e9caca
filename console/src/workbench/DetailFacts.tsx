import { Link } from "react-router";
import { useOffline } from "../api";
import { Code, Fact, Facts, Row, Text, Time } from "../ui";
import type { Node } from "./graph";
import { useWords } from "./words";

export function DetailFacts({ node }: { node: Node }) {
  const t = useWords();
  const labels = new Map<string, string>(Object.entries(t("fact", { returnObjects: true })));
  const { record } = node;
  return (
    <Facts>
      {node.targets.length > 0 && (
        <Fact label={t("detail.targets")}>
          <Row gap={1}>
            {node.targets.map((target) => (
              <Code key={target}>{target}</Code>
            ))}
          </Row>
        </Fact>
      )}
      <Fact label={t("detail.by")}>
        <Text>{(node.voice === "person" && node.author) || t(`voice.${node.voice}`)}</Text>
      </Fact>
      <Fact label={t("detail.record")}>
        <RecordLink record={record} />
      </Fact>
      {record.time && (
        <Fact label={t("detail.time")}>
          <Time value={record.time} />
        </Fact>
      )}
      {record.source && (
        <Fact label={t("detail.source")}>
          <Text mono>{record.source}</Text>
        </Fact>
      )}
      {Object.entries(node.facts).map(([name, value]) => (
        <Fact key={name} label={labels.get(name) ?? name}>
          <Text>{value}</Text>
        </Fact>
      ))}
      <Fact label={t("detail.id")}>
        <Text mono muted>
          {node.id}
        </Text>
      </Fact>
    </Facts>
  );
}

/** A report holds its runs' pages, and no plan's or request's. */
function RecordLink({ record }: { record: Node["record"] }) {
  const t = useWords();
  const offline = useOffline();
  const of = encodeURIComponent(record.of);
  const pages = {
    entry: undefined,
    event: `/runs/${of}?${new URLSearchParams({ event: record.event_id })}`,
    diagnosis: `/runs/${of}?tab=diagnosis`,
    plan: offline ? undefined : `/plans/${of}`,
    request: offline ? undefined : `/inbox/${of}`,
  };
  const [page, words] = [pages[record.kind], t(`record.${record.kind}`, { seq: record.seq })];
  return page ? <Link to={page}>{words}</Link> : words;
}
