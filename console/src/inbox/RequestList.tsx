import { useTranslation } from "react-i18next";
import { Link, useLocation } from "react-router";
import { useSession } from "../api";
import { Text, Time } from "../ui";
import { KIND_ICONS, StateBadge } from "./badges";
import styles from "./Inbox.module.css";
import type { Summary } from "./queries";

function Item({ request, chosen }: { request: Summary; chosen: boolean }) {
  const { t } = useTranslation("inbox");
  const { search } = useLocation();
  const { id, kind, state, title, tool, rules, run_name, namespace, created } = request;
  const everyNamespace = useSession().data?.namespace === "";
  const about = [everyNamespace && namespace, run_name, kind === "call" && rules.join(", ")].filter(Boolean);
  const Icon = KIND_ICONS[kind];
  return (
    <li>
      <Link
        data-row-link
        className={styles.item}
        to={{ pathname: `/inbox/${id}`, search }}
        aria-current={chosen || undefined}
      >
        <span className={styles.itemHead}>
          <Icon />
          <Text truncate>{kind === "call" ? tool : t(`kind.${kind}`)}</Text>
          {state !== "pending" && <StateBadge request={request} />}
          <Time value={created} />
        </span>
        <Text lines={2} mono={kind === "call"}>
          {title}
        </Text>
        {about.length > 0 && (
          <Text truncate muted className="small">
            {about.join(" · ")}
          </Text>
        )}
      </Link>
    </li>
  );
}

export function RequestList({ requests, chosen }: { requests: Summary[]; chosen: string }) {
  const { t } = useTranslation("inbox");
  return (
    <ul className={styles.items} aria-label={t("list.label")}>
      {requests.map((request) => (
        <Item key={request.id} request={request} chosen={request.id === chosen} />
      ))}
    </ul>
  );
}
