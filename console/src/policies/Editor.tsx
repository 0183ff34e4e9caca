import type { KeyboardEvent } from "react";
import styles from "./Policies.module.css";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** Ctrl-Enter. */
  onSubmit: () => void;
}

/** A plain text area with line numbers, since errors name lines. It grows, so the two scroll as one. */
export function Editor({ label, value, onChange, onSubmit }: Props) {
  const numbers = value.split("\n").map((_, index) => index + 1);
  function submitOnChord(event: KeyboardEvent) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onSubmit();
  }
  return (
    <div className={styles.editor}>
      <pre aria-hidden>{numbers.join("\n")}</pre>
      <textarea
        aria-label={label}
        aria-keyshortcuts="Control+Enter"
        rows={Math.max(numbers.length + 1, 16)}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={submitOnChord}
      />
    </div>
  );
}
