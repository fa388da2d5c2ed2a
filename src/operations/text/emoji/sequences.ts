// Emoji in text, after Unicode Technical Standard #51.

/** A pictograph with its skin tone, or with the tags that make it a region's flag. */
const ELEMENT = String.raw`\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}\u{e0020}-\u{e007f}]*`;
/** Old symbols such as © and ▶ stay text unless what follows them says otherwise, and U+FE0E asks for text. */
const IS_PICTURE = String.raw`(?=[\p{Emoji_Presentation}\u{1f300}-\u{1faff}]|.[\ufe0f\u200d\p{Emoji_Modifier}])(?!.\ufe0e)`;
const FLAG = String.raw`\p{Regional_Indicator}{2}`;
const KEYCAP = String.raw`[#*\d]\ufe0f?\u20e3`;

const EMOJI = new RegExp(String.raw`(${FLAG}|${KEYCAP}|${IS_PICTURE}${ELEMENT}(?:\u200d${ELEMENT})*)`, "gu");

export function emojiIn(text: string): string[] {
  return text.match(EMOJI) ?? [];
}

/** Cuts a text before and after each emoji. */
export function splitAtEmoji(text: string): string[] {
  return text.split(EMOJI).filter(Boolean);
}

/** A text that is meant as emoji, in which symbols such as a bare ❤ are marked as pictures too. */
export function asEmoji(text: string): string {
  return splitAtEmoji(text.trim())
    .map((part) =>
      emojiIn(part).length > 0 ? part : part.replace(/\p{Extended_Pictographic}/gu, "$&\ufe0f"),
    )
    .join("");
}
