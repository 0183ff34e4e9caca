import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { ErrorNotice, useShortcut } from "../../ui";
import type { Outline } from "../outline";
import styles from "./EventList.module.css";
import { EventRow } from "./EventRow";
import { useEntries } from "./pages";
import { placeOf } from "./rows";
import { ROW_HEIGHT, useScrolling } from "./scrolling";

const ROWS_A_LEAP = 15;

interface Props {
  run: string;
  rows: readonly number[];
  outline: Outline | undefined;
  selected: number | undefined;
  onSelect: (seq: number) => void;
  following: boolean;
  onFollow: (atEnd: boolean) => void;
}

/** Only the rows in sight are drawn, and only their pages are asked for. */
export function EventList({ run, rows, outline, selected, onSelect, following, onFollow }: Props) {
  const { t } = useTranslation("runs");
  const scroller = useRef<HTMLDivElement>(null);
  const [placed, setPlaced] = useState<readonly number[]>([]);
  const virtualizer = useVirtualizer({
    count: placed.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  const onScroll = useScrolling(scroller, { rows, selected, following, onFollow });
  // New rows are drawn once the list has moved for them. At the old offset, other pages would be asked for.
  useLayoutEffect(() => {
    virtualizer.scrollOffset = scroller.current?.scrollTop ?? 0;
    setPlaced(rows);
  }, [rows, virtualizer]);
  const inSight = virtualizer
    .getVirtualItems()
    .map(({ index, start }) => ({ index, start, seq: placed[index] ?? 0 }));
  const { entries, failed } = useEntries(
    run,
    inSight.map(({ seq }) => seq),
  );
  const checks = useMemo(() => new Map(outline?.checks.map(({ seq, status }) => [seq, status])), [outline]);
  const changed = useMemo(() => new Set(outline?.changes.map(({ seq }) => seq)), [outline]);
  const drifting = useMemo(() => new Set(outline?.marks.drift), [outline]);
  const chosen = selected && (entries.get(selected)?.seq ?? selected);
  const timed = inSight.some(({ seq }) => entries.get(seq)?.time);

  function move(by: number) {
    const top = Math.ceil((scroller.current?.scrollTop ?? 0) / ROW_HEIGHT);
    const from = chosen ? placeOf(rows, chosen) : top - Math.sign(by);
    const seq = rows[Math.max(0, Math.min(rows.length - 1, from + by))];
    if (seq) onSelect(seq);
  }
  useShortcut("j", t("timeline.next"), () => move(1));
  useShortcut("k", t("timeline.previous"), () => move(-1));

  function onKeyDown(event: KeyboardEvent) {
    const leaps = { PageUp: -ROWS_A_LEAP, PageDown: ROWS_A_LEAP, Home: -rows.length, End: rows.length };
    const by = { ArrowUp: -1, ArrowDown: 1, ...leaps }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    move(by);
  }

  return (
    <>
      <ErrorNotice error={failed?.error} onRetry={failed?.refetch} />
      <div
        ref={scroller}
        className={styles.list}
        role="listbox"
        tabIndex={0}
        aria-label={t("tab.timeline")}
        aria-activedescendant={inSight.some(({ seq }) => seq === chosen) ? `event-${chosen}` : undefined}
        data-timed={timed || undefined}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div role="presentation" style={{ height: rows.length * ROW_HEIGHT }}>
          {inSight.map(({ index, start, seq }) => (
            // biome-ignore lint/a11y: the list holds the focus and hears the keys
            <div
              key={seq}
              id={`event-${seq}`}
              role="option"
              className={styles.place}
              aria-selected={seq === chosen}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              aria-busy={!entries.has(seq)}
              style={{ height: ROW_HEIGHT, top: start }}
              onClick={() => onSelect(seq)}
            >
              <EventRow
                seq={seq}
                entry={entries.get(seq)}
                check={checks.get(seq)}
                changed={changed.has(seq)}
                drifts={drifting.has(seq)}
              />
            </div>
          ))}
        </div>
      </div>
    </>
  );
}
