import { Layers } from "lucide-react";
import { Text } from "../../ui";
import { useBench } from "../bench";
import { toneOf } from "../look";
import { TypeIcon } from "../NodeRow";
import { useStatusWord, useWords } from "../words";
import styles from "./drawing.module.css";
import { type Card, isGroup } from "./scene";

const sharedStatus = ({ members }: Card) =>
  members.every((node) => node.status === members[0].status) ? members[0].status : "";

export function useGroupName(): (card: Card) => string {
  const t = useWords();
  return ({ members }) => t("drawing.group", { type: t(`type.${members[0].type}`), total: members.length });
}

/** What is written on a card. A tall one has room to spell out its type and status. */
export function CardFace({ card, tall }: { card: Card; tall: boolean }) {
  const t = useWords();
  const groupName = useGroupName();
  const statusWord = useStatusWord();
  const { graph } = useBench();
  const [node] = card.members;
  const status = sharedStatus(card);
  const icon = isGroup(card) ? <Layers /> : <TypeIcon node={node} />;
  const title = isGroup(card) ? groupName(card) : graph.title(node);
  if (tall) {
    return (
      <>
        <span className={styles.kind}>
          {icon}
          <span aria-hidden>{t(node.record.kind === "diagnosis" ? "diagnosis" : `type.${node.type}`)}</span>
          <span className={styles.status} data-tone={toneOf(status)}>
            {statusWord(status)}
          </span>
        </span>
        <Text lines={2}>{title}</Text>
      </>
    );
  }
  return (
    <>
      {icon}
      <Text truncate>{title}</Text>
      {status && node.layer !== "execution" && (
        <span
          className={styles.dot}
          data-tone={toneOf(status)}
          role="img"
          aria-label={statusWord(status)}
          title={statusWord(status)}
        />
      )}
    </>
  );
}
