import { Failure } from "./problem.ts";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** The BCP 47 tag of a language that is given as "es", "pt_br", "Spanish" or "Español". */
export function languageTag(given: string): string {
  const wanted = given.trim().toLowerCase().replaceAll("_", "-");
  const isTag = /^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?$/.test(wanted);
  const tag =
    isTag && nameOf(primaryLanguage(wanted), "en")
      ? wanted
      : LETTERS.flatMap((first) => LETTERS.map((second) => first + second)).find((code) =>
          isNamed(code, wanted),
        );
  if (tag) return new Intl.Locale(tag).toString();
  const message = `"${given}" is not a known language. Give its code, such as "es" or "pt-BR".`;
  throw new Failure("unknown_language", message, { field: "language", value: given });
}

/** A tag without its script and region. */
export function primaryLanguage(tag: string): string {
  return new Intl.Locale(tag).language;
}

function isNamed(code: string, name: string): boolean {
  const english = nameOf(code, "en");
  return english !== undefined && (english === name || nameOf(code, code) === name);
}

function nameOf(code: string, locale: string): string | undefined {
  return new Intl.DisplayNames(locale, { type: "language", fallback: "none" }).of(code)?.toLowerCase();
}
