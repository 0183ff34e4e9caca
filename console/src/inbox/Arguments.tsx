import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Code, Row, Stack, Text } from "../ui";

const AT_A_GLANCE = { lines: 6, characters: 400 };

/** Never cut. The size of a long one is stated at both ends, since blank lines could push either out of sight. */
export function Arguments({ values }: { values: Schema<"Argument">[] }) {
  const { t } = useTranslation("inbox");
  if (values.length === 0) return <p className="muted">{t("subject.noArguments")}</p>;
  return values.map(({ name, text }) => {
    const lines = text.split("\n").length;
    const long = lines > AT_A_GLANCE.lines || text.length > AT_A_GLANCE.characters;
    const size = long && <strong>{t("subject.size", { lines, characters: text.length })}</strong>;
    return (
      <Stack key={name} gap={1}>
        <Row spread className="small">
          <Text mono muted>
            {name}
          </Text>
          {size}
        </Row>
        <Code block>{text}</Code>
        {size && <p className="small numeric">{size}</p>}
      </Stack>
    );
  });
}
