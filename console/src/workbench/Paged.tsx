import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../ui";
import { useBench } from "./bench";
import type { Node } from "./graph";
import styles from "./lists.module.css";
import { NodeRow } from "./NodeRow";
import { useWords } from "./words";

interface Props<Item> {
  items: readonly Item[];
  size?: number;
  /** The id of an item's node. The list turns to the page of the selected one. */
  nodeOf?: (item: Item) => string;
  children: (item: Item, index: number) => ReactNode;
}

/** A list that stays short however large the case is. */
export function Paged<Item>({ items, size = 10, nodeOf, children }: Props<Item>) {
  const t = useWords();
  const selected = useBench().selected?.id;
  const pageOfSelected = () =>
    Math.floor(items.findIndex((item) => selected && nodeOf?.(item) === selected) / size);
  const [turned, turn] = useState(() => ({ selected, page: Math.max(0, pageOfSelected()) }));
  if (turned.selected !== selected) {
    const page = pageOfSelected();
    turn({ selected, page: page < 0 ? turned.page : page });
  }
  if (!items.length) return null;
  const pages = Math.ceil(items.length / size);
  const page = Math.min(turned.page, pages - 1);
  const first = page * size;
  const shown = items.slice(first, first + size);
  const by = (step: number) => () => turn({ selected, page: (page + step + pages) % pages });
  return (
    <>
      <ul className={styles.list}>
        {shown.map((item, index) => (
          <li key={first + index}>{children(item, first + index)}</li>
        ))}
      </ul>
      {pages > 1 && (
        <div className={styles.pager}>
          <span aria-live="polite">
            {t("paging.range", { first: first + 1, last: first + shown.length, total: items.length })}
          </span>
          <Button
            variant="ghost"
            size="small"
            icon={ChevronLeft}
            label={t("paging.previous")}
            onClick={by(-1)}
          />
          <Button variant="ghost" size="small" icon={ChevronRight} label={t("paging.next")} onClick={by(1)} />
        </div>
      )}
    </>
  );
}

export function NodeList({ nodes, size, bare }: { nodes: readonly Node[]; size?: number; bare?: boolean }) {
  return (
    <Paged items={nodes} size={size} nodeOf={(node) => node.id}>
      {(node) => <NodeRow id={node.id} bare={bare} />}
    </Paged>
  );
}
