import { BookOpen, Brain, Wrench } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import type { Schema } from "../api";
import { documentLink } from "../knowledge/links";
import { Badge, Code, Dialog, LinkButton, Panel, Row, Text } from "../ui";
import styles from "./Ask.module.css";

export type Citation = Schema<"AnswerCitation">;

const ICONS = { document: BookOpen, tool: Wrench, memory: Brain };

/** The run's event that a tool's reference names, as `run_...#12` does. */
export function eventLink(reference: string): string | undefined {
  const [, run, seq] = /^(run_[0-9a-f]+)(?:#(\d+))?$/.exec(reference) ?? [];
  return run && `/runs/${run}${seq ? `?seq=${seq}` : ""}`;
}

function linkOf({ document_id, reference }: Citation): string | undefined {
  if (!document_id) return eventLink(reference);
  const [, first, last = first] = /:(\d+)(?:-(\d+))?$/.exec(reference) ?? [];
  return documentLink({ document_id, first_line: Number(first), last_line: Number(last) });
}

function KindBadge({ citation: { kind, id } }: { citation: Citation }) {
  const { t } = useTranslation("ask");
  return (
    <Badge outline icon={ICONS[kind]}>
      {kind === "tool" ? <Text>{id}</Text> : t(`sources.${kind}`)}
    </Badge>
  );
}

export function Sources({
  citations,
  onOpen,
}: {
  citations: Citation[];
  onOpen: (citation: Citation) => void;
}) {
  const { t } = useTranslation("ask");
  return (
    <Panel title={t("sources.title")}>
      <ol className={styles.sources}>
        {citations.map((citation) => {
          const to = linkOf(citation);
          const reference = <Text mono>{citation.reference}</Text>;
          return (
            <li key={citation.number}>
              <span className="muted numeric">{citation.number}</span>
              {to ? (
                <Link to={to}>{reference}</Link>
              ) : (
                <button type="button" onClick={() => onOpen(citation)}>
                  {reference}
                </button>
              )}
              <KindBadge citation={citation} />
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}

/** What was cited, as it was then. The document may have changed since. */
export function SourceDialog({ citation, onClose }: { citation?: Citation; onClose: () => void }) {
  const { t } = useTranslation("ask");
  const to = citation && linkOf(citation);
  return (
    <Dialog
      wide
      open={!!citation}
      title={t("sources.one", { number: citation?.number })}
      onClose={onClose}
      actions={
        to && (
          <LinkButton variant="primary" to={to}>
            {t(citation.document_id ? "sources.openDocument" : "sources.openRun")}
          </LinkButton>
        )
      }
    >
      {citation && (
        <>
          <Row>
            <KindBadge citation={citation} />
            <Text mono>{citation.reference}</Text>
          </Row>
          <Code block copy maxHeight={420}>
            {citation.excerpt}
          </Code>
        </>
      )}
    </Dialog>
  );
}
