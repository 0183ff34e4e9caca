import { keepPreviousData } from "@tanstack/react-query";
import { Network } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schema } from "../api";
import {
  Button,
  CaptureBadge,
  type Column,
  Empty,
  LinkButton,
  Loaded,
  Page,
  Panel,
  Row,
  Table,
  Text,
  Time,
  useFormat,
} from "../ui";
import { useCaseCommand } from "./command";
import { Status } from "./NodeRow";
import { useWords } from "./words";

const [PAGE, MOST] = [50, 5000];

export function CasesPage() {
  const t = useWords();
  const command = useCaseCommand();
  const { number } = useFormat();
  const [limit, setLimit] = useState(PAGE);
  const query = api.useQuery(
    "get",
    "/api/v1/cases",
    { params: { query: { limit } } },
    { placeholderData: keepPreviousData },
  );
  const columns: Column<Schema<"CaseSummary">>[] = [
    {
      header: t("list.case"),
      grow: true,
      cell: ({ id, title }) => (
        <>
          <Link to={`/cases/${id}`} data-row-link>
            <Text truncate>{title}</Text>
          </Link>
          <Text truncate mono muted>
            {id}
          </Text>
        </>
      ),
    },
    { header: t("list.state"), cell: ({ closed }) => <Status status={closed ? "closed" : "open"} /> },
    { header: t("list.capture"), cell: ({ capture }) => <CaptureBadge capture={capture} /> },
    { header: t("list.runs"), numeric: true, secondary: true, cell: ({ runs }) => number(runs.length) },
    { header: t("list.entries"), numeric: true, secondary: true, cell: ({ entries }) => number(entries) },
    { header: t("list.author"), secondary: true, cell: ({ author }) => <Text truncate>{author}</Text> },
    { header: t("list.updated"), secondary: true, cell: ({ updated }) => <Time value={updated} /> },
  ];
  const empty = (
    <Empty
      icon={Network}
      title={t("list.empty")}
      command={command("open TITLE --run RUN")}
      action={<LinkButton to="/runs">{t("list.toRuns")}</LinkButton>}
    >
      {t("list.emptyHint")}
    </Empty>
  );
  return (
    <Page title={t("list.title")} description={t("list.about")}>
      <Loaded query={query}>
        {({ items, more }) => (
          <>
            <Panel flush>
              {items.length ? (
                <Table label={t("list.title")} columns={columns} rows={items} rowKey={({ id }) => id} />
              ) : (
                empty
              )}
            </Panel>
            {more && limit < MOST && (
              <Row>
                <Button busy={query.isPlaceholderData} onClick={() => setLimit(Math.min(MOST, 2 * limit))}>
                  {t("list.more")}
                </Button>
              </Row>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
