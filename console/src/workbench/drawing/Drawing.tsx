import { ReactFlowProvider } from "@xyflow/react";
import { Crosshair, List } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { Button, Dialog, Panel, useParam, useShortcut } from "../../ui";
import { BenchContext, useBench } from "../bench";
import { NodeList } from "../Paged";
import { Aside } from "../Section";
import { useWords } from "../words";
import { Canvas, PADDING } from "./Canvas";
import { useGroupName } from "./CardFace";
import { SceneList } from "./SceneList";
import { type Card, type Compose, isGroup } from "./scene";

const TOO_NARROW = 480;

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

interface Props {
  title: string;
  hint: string;
  compose: Compose;
  /** It can be narrowed to the selection's neighbourhood. */
  focusable?: boolean;
}

/** A scene as a picture or as a list. Both have the same cards and ties, and a phone starts with the list. */
export function Drawing({ title, hint, compose, focusable = false }: Props) {
  const t = useWords();
  const groupName = useGroupName();
  const { graph, selected, select } = useBench();
  const [frame, width] = useWidth();
  const [form, setForm] = useParam("as");
  const [focusParam, setFocus] = useParam("focus");
  const [group, openGroup] = useState<Card>();
  const asList = form ? form === "list" : width < TOO_NARROW;
  const focus = focusable && !!focusParam && !!selected;
  const room = Math.max(width - 2 * PADDING, 1);

  const whole = useMemo(() => compose(graph, { focus: false, room }), [compose, graph, room]);
  // Selecting a card that is in sight must not move the others.
  const around = focus || !whole.cards.some((card) => card.id === selected?.id) ? selected : undefined;
  const scene = useMemo(
    () => (around ? compose(graph, { around, focus, room }) : whole),
    [compose, graph, around, focus, room, whole],
  );

  const toggleFocus = () => setFocus(focus ? null : "1");
  const toggleList = () => setForm(asList ? "drawing" : "list");
  useShortcut("f", t("drawing.focus"), toggleFocus, focusable && !!selected);
  useShortcut("l", t("drawing.list"), toggleList);
  const actions = (
    <>
      {focusable && (
        <Button
          size="small"
          icon={Crosshair}
          variant={focus ? "primary" : "default"}
          aria-pressed={focus}
          disabled={!selected}
          onClick={toggleFocus}
        >
          {t("drawing.focus")}
        </Button>
      )}
      <Button
        size="small"
        icon={List}
        variant={asList ? "primary" : "default"}
        aria-pressed={asList}
        onClick={toggleList}
      >
        {t("drawing.list")}
      </Button>
    </>
  );
  const grouped = scene.cards.filter(isGroup).reduce((sum, card) => sum + card.members.length, 0);
  const selectAndClose = (id: string | null) => {
    openGroup(undefined);
    select(id);
  };

  return (
    <Panel flush title={title} description={hint} actions={actions}>
      <div ref={frame}>
        {width > 0 &&
          (asList ? (
            <SceneList scene={scene} openGroup={openGroup} />
          ) : (
            <ReactFlowProvider>
              <Canvas label={title} scene={scene} width={width} openGroup={openGroup} />
            </ReactFlowProvider>
          ))}
      </div>
      {grouped > 0 && <Aside>{t("drawing.grouped", { total: grouped })}</Aside>}
      <Dialog open={!!group} title={group ? groupName(group) : ""} onClose={() => openGroup(undefined)}>
        <BenchContext value={{ graph, selected, select: selectAndClose }}>
          <div>
            <NodeList nodes={group?.members ?? []} size={12} />
          </div>
        </BenchContext>
      </Dialog>
    </Panel>
  );
}
