import { Code, Text } from "../ui";

/** A sentence of the rules, which put commands and names between backticks. */
export function Prose({ children }: { children: string }) {
  const parts = children.split("`");
  if (parts.length % 2 === 0) return <Text>{children}</Text>; // a quoted command has a backtick of its own
  return parts.map((part, index) =>
    index % 2 ? <Code key={index}>{part}</Code> : <Text key={index}>{part}</Text>,
  );
}
