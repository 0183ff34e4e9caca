import { Search, SearchX } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { api } from "../api";
import { Sentence } from "../ask/Sentence";
import {
  Badge,
  Button,
  Empty,
  LinkButton,
  Loaded,
  Notice,
  Panel,
  Row,
  Text,
  useFormat,
  useParam,
  useSetParams,
} from "../ui";
import styles from "./Knowledge.module.css";
import { documentLink } from "./links";

const LONGEST_SEARCH = 4000;
const BEST = 10;

/** Shows its children until something is searched for. A search runs models, so it waits for Enter. */
export function Searching({ children }: { children: ReactNode }) {
  const { t } = useTranslation("knowledge");
  const setParams = useSetParams();
  const q = useParam("q")[0].slice(0, LONGEST_SEARCH);
  const search = (q: string) => setParams({ q }, { push: true });
  const [draft, setDraft] = useState(q);
  useEffect(() => setDraft(q), [q]);
  function submit(event: FormEvent) {
    event.preventDefault();
    search(draft.trim());
  }
  return (
    <>
      <form className={styles.search} onSubmit={submit}>
        <input
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          type="search"
          maxLength={LONGEST_SEARCH}
          aria-label={t("search.label")}
          placeholder={t("search.example")}
        />
        <Button type="submit" icon={Search}>
          {t("search.go")}
        </Button>
      </form>
      {q ? <Hits q={q} onClear={() => search("")} /> : children}
    </>
  );
}

function Hits({ q, onClear }: { q: string; onClear: () => void }) {
  const { t } = useTranslation("knowledge");
  const { number } = useFormat();
  const query = api.useQuery(
    "get",
    "/api/v1/knowledge/search",
    { params: { query: { q, best: BEST } } },
    { refetchOnWindowFocus: false },
  );
  return (
    <Loaded query={query}>
      {({ hits, reranker, shortfalls }) => (
        <>
          {shortfalls.map((shortfall) => (
            <Notice key={shortfall} tone="warn">
              <Sentence>{shortfall}</Sentence>
            </Notice>
          ))}
          <Panel
            flush
            title={t("search.best")}
            description={reranker && t("search.reranker", { reranker })}
            actions={
              <>
                <LinkButton size="small" to={`/ask?${new URLSearchParams({ text: q })}`}>
                  {t("search.ask")}
                </LinkButton>
                <Button size="small" onClick={onClear}>
                  {t("search.clear")}
                </Button>
              </>
            }
          >
            {!hits.length && <Empty icon={SearchX} title={t("search.none")} />}
            <ol className={styles.hits}>
              {hits.map((hit) => (
                <li key={hit.chunk_id}>
                  <Row>
                    <Link to={documentLink(hit)} data-row-link>
                      <Text>{hit.title}</Text>
                    </Link>
                    <Badge outline>{t(`kind.${hit.kind}`)}</Badge>
                    <span className="muted small">{t("search.score", { score: number(hit.score) })}</span>
                  </Row>
                  <Text muted className="small">
                    {[`${hit.source}/${hit.path}:${hit.first_line}-${hit.last_line}`, hit.heading]
                      .filter(Boolean)
                      .join(" · ")}
                  </Text>
                  <Text lines={3} mono={hit.kind !== "markdown" && hit.kind !== "text"}>
                    {hit.text.replace(/\n\s*\n/g, "\n")}
                  </Text>
                </li>
              ))}
            </ol>
          </Panel>
        </>
      )}
    </Loaded>
  );
}
