import { CheckCheck, Inbox } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useLocation, useNavigate, useParams } from "react-router";
import { useCommand } from "../api";
import { Button, CaptureBadge, Empty, Loaded, Page, Tabs, useChoice } from "../ui";
import styles from "./Inbox.module.css";
import { requestsIn, useRequest, useRequests } from "./queries";
import { RequestList } from "./RequestList";
import { RequestPane } from "./RequestPane";

/** As in the style sheet. */
const fitsBothPanes = () => matchMedia("(width >= 1000px)").matches;

function NoRequests({ settled }: { settled: boolean }) {
  const { t } = useTranslation("inbox");
  const onLaptop = useCommand() === "agentguard";
  if (settled)
    return (
      <Empty icon={Inbox} title={t("empty.settled")}>
        {t("empty.settledAdvice")}
      </Empty>
    );
  return (
    <Empty
      icon={CheckCheck}
      title={t("empty.waiting")}
      command={onLaptop ? "agentguard hooks install claude-code --mode enforce" : undefined}
    >
      {t("empty.waitingAdvice")} {onLaptop && t("empty.guardOne")}
    </Empty>
  );
}

/** The address names the request, so that a change to the list never puts another under the buttons. */
function useOpening(request: string | undefined) {
  const navigate = useNavigate();
  const { search } = useLocation();
  useEffect(() => {
    if (!request) return;
    function open() {
      if (/^#\/inbox\/?(\?|$)/.test(location.hash) && fitsBothPanes())
        navigate({ pathname: `/inbox/${request}`, search }, { replace: true });
    }
    open();
    // A visit that overtakes the opening, before that is drawn, looks like no change to React.
    addEventListener("hashchange", open);
    return () => removeEventListener("hashchange", open);
  }, [request, search, navigate]);
}

export function InboxPage() {
  const { t } = useTranslation("inbox");
  const { id = "" } = useParams();
  const [show, setShow] = useChoice("show", ["waiting", "settled"]);
  const list = useRequests(show === "settled");
  const chosen = useRequest(id);
  const requests = requestsIn(list.data);
  const next = requests.find((other) => other.state === "pending" && other.id !== chosen.data?.id);
  useOpening(!id && (list.isFetchedAfterMount || !list.isFetching) ? next?.id : undefined);
  const tabs = [
    { id: "waiting", label: t("list.waiting") },
    { id: "settled", label: t("list.settled") },
  ] as const;
  return (
    <Page
      fill
      title={t("nav.inbox", { ns: "common" })}
      badges={chosen.data && <CaptureBadge capture={chosen.data.run.capture} />}
    >
      <div className={styles.panes} data-chosen={id ? "" : undefined}>
        <div className={styles.list}>
          <Tabs label={t("list.which")} tabs={tabs} value={show} onChange={setShow}>
            <Loaded query={list}>
              {() =>
                requests.length > 0 ? (
                  <RequestList requests={requests} chosen={chosen.data?.id ?? id} />
                ) : id ? (
                  <p className={styles.none}>{t(`empty.${show}`)}</p>
                ) : (
                  <NoRequests settled={show === "settled"} />
                )
              }
            </Loaded>
            {list.hasNextPage && (
              <Button size="small" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
                {t("list.more")}
              </Button>
            )}
          </Tabs>
        </div>
        {id && (
          <section key={id} className={styles.pane} aria-label={t("request")} tabIndex={0}>
            <Loaded query={chosen}>{(request) => <RequestPane request={request} next={next} />}</Loaded>
          </section>
        )}
      </div>
    </Page>
  );
}
