import type { ReactNode } from "react";
import { Badge, CaptureBadge, Text } from "../ui";
import { useBench } from "./bench";
import type { Node } from "./graph";
import { ICONS, LAYER_TONES, toneOf } from "./look";
import styles from "./NodeRow.module.css";
import { useStatusWord, useWords } from "./words";

export function Status({ status }: { status: string }) {
  const word = useStatusWord();
  return status ? <Badge tone={toneOf(status)}>{word(status)}</Badge> : null;
}

export function TypeIcon({ node }: { node: Node }) {
  const t = useWords();
  const Icon = ICONS[node.type];
  return (
    <span
      className={styles.icon}
      data-tone={node.layer === "execution" ? toneOf(node.status) : LAYER_TONES[node.layer]}
      role="img"
      aria-label={t(`type.${node.type}`)}
      title={t(`type.${node.type}`)}
    >
      <Icon />
    </span>
  );
}

interface Props {
  id: string;
  /** Before the icon, such as a number in the ledger. */
  lead?: ReactNode;
  /** Where the heading above it says the status already. */
  bare?: boolean;
  /** Under the title. */
  children?: ReactNode;
}

/** A node in any list. Pressing it selects the node. */
export function NodeRow({ id, lead, bare, children }: Props) {
  const t = useWords();
  const { graph, selected, select } = useBench();
  const node = graph.node(id);
  if (!node) {
    return (
      <div className={styles.row}>
        <Text mono className={styles.words}>
          {id}
        </Text>
        <Badge tone="danger">{t("missingNode")}</Badge>
      </div>
    );
  }
  return (
    <button
      type="button"
      className={styles.row}
      data-node={id}
      aria-current={node === selected || undefined}
      onClick={() => select(id)}
    >
      {lead && <span className={styles.lead}>{lead}</span>}
      <TypeIcon node={node} />
      <span className={styles.words}>
        <Text lines={2}>{graph.title(node)}</Text>
        {children && <span className={styles.note}>{children}</span>}
      </span>
      <span className={styles.marks}>
        {node.record.kind === "diagnosis" && <Badge outline>{t("diagnosis")}</Badge>}
        {!bare && <Status status={node.status} />}
        {node.voice === "agent" && node.type === "claim" && <Badge outline>{t("agentsWord")}</Badge>}
        {node.capture !== graph.document.graph.capture && <CaptureBadge capture={node.capture} />}
      </span>
    </button>
  );
}
