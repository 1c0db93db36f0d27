/** Characters that would hide or reorder what is around them. Line feeds and tabs are not. */
export const HIDDEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function escaped(character: string): string {
  const unit = (text: string) => `\\u${text.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return character.split("").map(unit).join("");
}

/** Someone else's text, cut to a length that the page can lay out, with nothing hidden in it. */
export function visible(text: string, mostUnits = 400): string {
  const cut = text.length > mostUnits ? `${text.slice(0, mostUnits).toWellFormed()}…` : text;
  return cut.replace(HIDDEN, escaped);
}
