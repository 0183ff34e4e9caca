import { ChevronLeft, ChevronRight } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button } from "./Button";
import { Row } from "./Layout";
import { useParam, useSetParams } from "./url";

/** The `limit` and `offset` of the page that the address names. */
export function usePaging(limit: number) {
  const page = Math.max(1, Number.parseInt(useParam("page")[0], 10) || 1);
  return { limit, offset: (page - 1) * limit };
}

interface Props {
  paging: ReturnType<typeof usePaging>;
  list: { items: readonly unknown[]; more: boolean };
  /** Its buttons' words, where "Previous" and "Next" say too little. */
  back?: string;
  on?: string;
}

export function Pager({ paging: { limit, offset }, list: { items, more }, back, on }: Props) {
  const { t } = useTranslation();
  const setParams = useSetParams();
  const page = offset / limit + 1;
  const turnTo = (to: number) => setParams({ page: to > 1 ? String(to) : null }, { push: true });
  if (!more && page === 1) return null;
  return (
    <Row spread>
      <span className="muted small">
        {items.length > 0 && t("pager.range", { first: offset + 1, last: offset + items.length })}
      </span>
      <Row>
        <Button icon={ChevronLeft} disabled={page === 1} onClick={() => turnTo(page - 1)}>
          {back ?? t("pager.back")}
        </Button>
        <Button icon={ChevronRight} disabled={!more} onClick={() => turnTo(page + 1)}>
          {on ?? t("pager.on")}
        </Button>
      </Row>
    </Row>
  );
}
