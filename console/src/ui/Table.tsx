import clsx from "clsx";
import type { ReactNode } from "react";
import styles from "./Table.module.css";

export interface Column<Item> {
  header: string;
  cell: (item: Item) => ReactNode;
  numeric?: boolean;
  /** Takes the width that the others leave. A <Text truncate> in it is cut to fit. */
  grow?: boolean;
  /** Left out at a phone's width. */
  secondary?: boolean;
}

interface Props<Item> {
  label: string;
  columns: Column<Item>[];
  rows: readonly Item[];
  rowKey: (item: Item, index: number) => string | number;
  selected?: (item: Item) => boolean;
}

/** A link with `data-row-link` in a cell makes its whole row clickable, and j and k move between such links. */
export function Table<Item>({ label, columns, rows, rowKey, selected }: Props<Item>) {
  const look = ({ numeric, grow, secondary }: Column<Item>) =>
    clsx(numeric && "numeric", grow && styles.grow, secondary && styles.secondary);
  return (
    <div className={styles.scroller} tabIndex={0}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.header} scope="col" className={look(column)}>
                {column.header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((item, index) => (
            <tr key={rowKey(item, index)} aria-current={selected?.(item) || undefined}>
              {columns.map((column) => (
                <td key={column.header} className={look(column)}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
