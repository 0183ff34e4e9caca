import clsx from "clsx";
import styles from "./Code.module.css";
import { CopyButton } from "./CopyButton";
import { Visible } from "./Text";

interface Props {
  children: string | null | undefined;
  block?: boolean;
  /** Gives a block a button that copies it. */
  copy?: boolean;
  /** A block scrolls past this height, in pixels. Leave it out where a person must see everything. */
  maxHeight?: number;
  className?: string;
}

/** A command, a path or output, as safe as <Text>. It wraps, so that no end of a line is out of sight. */
export function Code({ children, block, copy, maxHeight, className }: Props) {
  const text = children ?? "";
  if (!block)
    return (
      <code className={clsx(styles.inline, className)}>
        <Visible text={text} />
      </code>
    );
  return (
    <div className={clsx(styles.block, className)}>
      <pre style={{ maxHeight }} tabIndex={maxHeight ? 0 : undefined}>
        <Visible text={text} />
      </pre>
      {copy && <CopyButton text={text} />}
    </div>
  );
}
