import styles from "./Shell.module.css";

export function Brand() {
  return (
    <span className={styles.brand}>
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path fill="var(--accent)" d="M12 1.5 21 5v7c0 5-3.6 8.6-9 10.5C6.6 20.6 3 17 3 12V5z" />
        <path
          fill="none"
          stroke="var(--surface)"
          strokeWidth="2"
          strokeLinecap="round"
          strokeLinejoin="round"
          d="m7.5 8.5 3 3-3 3m5.5 0h3.5"
        />
      </svg>
      <span>AgentGuard</span>
    </span>
  );
}
