import { useTranslation } from "react-i18next";
import { Badge, Code, type Column, Dialog, Panel, Table, Text, useParam } from "../ui";
import { ParamLink } from "./links";
import type { Policy } from "./rows";

const keyOf = ({ standing, name }: Policy) => `${standing}/${name}`;

export function PolicyList({ policies }: { policies: readonly Policy[] }) {
  const { t } = useTranslation("policies");
  const [chosen, choose] = useParam("policy");
  const open = policies.find((policy) => keyOf(policy) === chosen);
  const selected = ({ selector }: Policy) => Object.entries(selector).map((pair) => pair.join("="));
  const columns: Column<Policy>[] = [
    {
      header: t("list.policy"),
      grow: true,
      cell: (policy) => (
        <ParamLink name="policy" value={keyOf(policy)}>
          <Text truncate>{policy.name}</Text>
        </ParamLink>
      ),
    },
    {
      header: t("list.binds"),
      secondary: true,
      cell: (policy) => <Text muted>{selected(policy).join(", ") || t("list.everyRun")}</Text>,
    },
    {
      header: t("list.standing"),
      cell: ({ standing }) => <Badge outline>{t(`standing.${standing}`)}</Badge>,
    },
    { header: t("rules.tab"), numeric: true, cell: ({ rules }) => rules.length },
  ];
  return (
    <Panel flush>
      <Table label={t("list.title")} columns={columns} rows={policies} rowKey={keyOf} />
      <Dialog wide open={!!open} title={open?.name ?? ""} onClose={() => choose(null)}>
        <Code block copy maxHeight={560}>
          {open?.yaml}
        </Code>
      </Dialog>
    </Panel>
  );
}
