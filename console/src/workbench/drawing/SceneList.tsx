import { Layers } from "lucide-react";
import { Button, Text } from "../../ui";
import { useBench } from "../bench";
import { groupBy } from "../graph";
import { NodeRow } from "../NodeRow";
import { Paged } from "../Paged";
import { Aside, Section } from "../Section";
import { useWords } from "../words";
import { useGroupName } from "./CardFace";
import { type Card, isGroup, type Scene } from "./scene";
import { useTieName } from "./tieName";

/** All that a drawing says, in words. */
export function SceneList({ scene, openGroup }: { scene: Scene; openGroup: (card: Card) => void }) {
  const t = useWords();
  const groupName = useGroupName();
  const tieName = useTieName();
  const { graph } = useBench();
  const names = new Map(
    scene.cards.map((card) => [card.id, isGroup(card) ? groupName(card) : graph.title(card.members[0])]),
  );
  const leaving = groupBy(scene.ties, (tie) => tie.from);

  function row(card: Card) {
    const ties = leaving
      .get(card.id)
      ?.map((tie) => <Text key={tie.id} truncate>{`${tieName(tie)} → ${names.get(tie.to)}`}</Text>);
    if (!isGroup(card)) return <NodeRow id={card.id}>{ties}</NodeRow>;
    return (
      <Aside>
        <span>
          <Button size="small" icon={Layers} onClick={() => openGroup(card)}>
            {groupName(card)}
          </Button>
        </span>
        {ties && <span className="small">{ties}</span>}
      </Aside>
    );
  }

  const list = (cards: Card[]) => (
    <Paged items={cards} size={25}>
      {row}
    </Paged>
  );
  if (!scene.surfaces.length) return list(scene.cards);
  return scene.surfaces.map(({ layer }) => {
    const cards = scene.cards.filter((card) => card.members[0].layer === layer);
    return (
      <Section key={layer} title={t(`layer.${layer}`)} count={cards.flatMap((card) => card.members).length}>
        {list(cards)}
      </Section>
    );
  });
}
