import { Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import styles from "./Field.module.css";

/** Names the plain <input>, <select> or <textarea> inside it. */
export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <div className={styles.field}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className={styles.field}>
        <span className={styles.label}>{label}</span>
        {children}
      </label>
      {hint && <span className="muted small">{hint}</span>}
    </div>
  );
}

const TYPING_PAUSE_MS = 200;

interface SearchProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** Reports its text once the typing pauses. The key "/" comes here. */
export function SearchBox({ label, value, onChange }: SearchProps) {
  const [draft, setDraft] = useState(value);
  const [editing, setEditing] = useState(false);
  const report = useEffectEvent((text: string) => text !== value && onChange(text));
  const follow = useEffectEvent((text: string) => editing || setDraft(text));
  useEffect(() => void follow(value), [value]);
  useEffect(() => {
    const timer = setTimeout(() => report(draft), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  return (
    <div className={styles.search}>
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onFocus={() => setEditing(true)}
        onBlur={() => setEditing(false)}
      />
    </div>
  );
}
