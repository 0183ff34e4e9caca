const UNSEEN = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}]`;
const ORDINARY = String.raw`[ \n\t]|(?<=\p{Extended_Pictographic})\ufe0f`; // the last gives an emoji its colour

/** What a browser would hide, or let reorder its neighbours. */
export const HIDDEN = new RegExp(`((?:(?!${ORDINARY})${UNSEEN})+)`, "gu");

/** As the command line spells it: \r, \x1b, \u202e. */
function spell(character: string): string {
  if (character === "\r") return "\\r";
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, "0")}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

/** For where <Text> cannot stand: an attribute, an option, a drawing, or a value in one of our sentences. */
export function printable(text: string): string {
  return text.replace(HIDDEN, (hidden) => Array.from(hidden, spell).join(""));
}
