import { Code, Text } from "../ui";

/** Text that marks names with backticks, as Markdown does. No other markup is obeyed. */
export function Sentence({ children }: { children: string }) {
  const parts = children.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return (
    <span>
      {parts.map((part, index) =>
        index % 2 ? <Code key={index}>{part}</Code> : <Text key={index}>{part}</Text>,
      )}
    </span>
  );
}
