import { useTranslation } from "react-i18next";
import { EventLink } from "../../diagnosis/EventLink";
import { Fact, Facts, printable, Text } from "../../ui";
import styles from "./EventDetail.module.css";
import type { Entry } from "./pages";

/** The rest of an event, under the trace's own names, which a policy or `jq` would use. */
export function EventFields({ run, entry }: { run: string; entry: Entry }) {
  const { t } = useTranslation("runs");
  const { id, agent, parent, source_index, decision, fields } = entry;
  const all = {
    ...fields,
    id,
    agent,
    source_index,
    decision: decision?.id,
    policy_revision: decision?.policy_revision,
  };
  // Other arguments can change what a call does, so they are never folded away.
  const telling =
    !entry.text || (!entry.patch && Object.keys(fields).some((name) => name.startsWith("arguments.")));
  return (
    <details className={styles.fields} open={telling}>
      <summary>{t("detail.fields")}</summary>
      <Facts>
        {Object.entries(all).map(([name, value]) =>
          value || value === 0 || name in fields ? (
            <Fact key={name} label={printable(name)}>
              <Text mono>{String(value)}</Text>
            </Fact>
          ) : null,
        )}
        {parent && (
          <Fact label="parent">
            <EventLink run={run} place={{ event_id: parent }}>
              <Text mono>{parent}</Text>
            </EventLink>
          </Fact>
        )}
      </Facts>
    </details>
  );
}
