import { Code, Text } from "../ui";

/** A recorded sentence, which quotes commands between backticks. */
export function Prose({ children }: { children: string }) {
  const parts = children.split("`");
  // With more than one pair, a backtick may be part of a command, and so must stay in sight.
  if (parts.length !== 3) return <Text>{children}</Text>;
  return (
    <span>
      <Text>{parts[0]}</Text>
      <Code>{parts[1]}</Code>
      <Text>{parts[2]}</Text>
    </span>
  );
}
