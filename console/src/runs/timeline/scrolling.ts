import { type RefObject, useLayoutEffect, useRef } from "react";
import { placeOf } from "./rows";

export const ROW_HEIGHT = 32;

interface Wanted {
  rows: readonly number[];
  selected: number | undefined;
  following: boolean;
  onFollow: (atEnd: boolean) => void;
}

/** Keeps in sight the end, a new selection, or else what was there when rows come or go. Gives a scroll handler. */
export function useScrolling(
  scroller: RefObject<HTMLElement | null>,
  { rows, selected, following, onFollow }: Wanted,
) {
  const last = useRef<{ rows: readonly number[]; selected?: number; top: number }>({ rows, top: 0 });

  useLayoutEffect(() => {
    const list = scroller.current;
    if (!list) return;
    const before = last.current;
    const topOf = (within: readonly number[], seq: number) => Math.max(0, placeOf(within, seq)) * ROW_HEIGHT;
    const inSight = (top: number, from: number) =>
      top >= from && top + ROW_HEIGHT <= from + list.clientHeight;

    if (following) list.scrollTop = list.scrollHeight;
    else if (rows !== before.rows) {
      const held = before.selected && inSight(topOf(before.rows, before.selected), before.top);
      const anchor = (held ? before.selected : before.rows[Math.floor(before.top / ROW_HEIGHT)]) ?? 0;
      const shift = topOf(rows, anchor) - topOf(before.rows, anchor);
      if (shift) list.scrollTop = before.top + shift;
    }
    if (selected && selected !== before.selected) {
      const top = topOf(rows, selected);
      // A step past the edge scrolls by a row. A leap shows what led to the event as well.
      const nearest = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
      list.scrollTop =
        Math.abs(nearest - list.scrollTop) <= ROW_HEIGHT ? nearest : top - list.clientHeight / 3;
    }
    last.current = { rows, selected, top: list.scrollTop };
  }, [scroller, rows, selected, following]);

  return () => {
    const list = scroller.current;
    if (!list || list.scrollTop === last.current.top) return; // our own scrolling says nothing of the reader's wish
    last.current.top = list.scrollTop;
    onFollow(list.scrollHeight - list.scrollTop - list.clientHeight < ROW_HEIGHT / 2);
  };
}
