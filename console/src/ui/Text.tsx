import clsx from "clsx";
import { HIDDEN, printable } from "./printable";
import styles from "./Text.module.css";

/** Past this many, hidden characters are spelled out unmarked, so that binary output cannot flood the page. */
const MOST_MARKS = 200;

export function Visible({ text }: { text: string }) {
  const parts = text.split(HIDDEN);
  if (parts.length === 1) return text;
  if (parts.length > 2 * MOST_MARKS) return printable(text);
  return parts.map((part, index) =>
    index % 2 ? (
      <span key={index} className={styles.hidden}>
        {printable(part)}
      </span>
    ) : (
      part
    ),
  );
}

interface Props {
  children: string | null | undefined;
  /** One line, cut with an ellipsis. */
  truncate?: boolean;
  /** At most this many lines. */
  lines?: number;
  mono?: boolean;
  muted?: boolean;
  className?: string;
}

/** Text from an agent or a person. Markup, terminal escapes and bidirectional controls are shown, not obeyed. */
export function Text({ children, truncate, lines, mono, muted, className }: Props) {
  const text = children ?? "";
  return (
    <span
      className={clsx(
        styles.text,
        truncate && styles.truncate,
        lines && styles.clamp,
        mono && styles.mono,
        muted && "muted",
        className,
      )}
      style={lines ? { WebkitLineClamp: lines } : undefined}
      title={truncate || lines ? printable(text.slice(0, 500)) : undefined}
    >
      <Visible text={text} />
    </span>
  );
}
