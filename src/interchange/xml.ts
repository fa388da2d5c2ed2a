import builder from "xmlbuilder";

type Attributes = Readonly<Record<string, string | number | undefined>>;
/** `false` and `undefined` stand for a child that is left out. */
export type Child = Element | false | undefined;

export interface Element {
  readonly name: string;
  readonly attributes: Attributes;
  readonly content: readonly Child[] | string;
}

export function element(name: string, attributes: Attributes, ...children: Child[]): Element {
  return { name, attributes, content: children };
}

/** An element of text for each field, in order. */
export function fields(values: Readonly<Record<string, string | number>>): Element[] {
  return Object.entries(values).map(([name, value]) => ({ name, attributes: {}, content: String(value) }));
}

/** Control characters, which XML cannot hold, become spaces. */
export function xmlText(root: Element): string {
  const options = { headless: false, invalidCharReplacement: " " };
  const document = builder.create(root.name, { version: "1.0", encoding: "UTF-8" }, {}, options);
  document.dtd();
  fill(document, root);
  return `${document.end({ pretty: true })}\n`;
}

function fill(node: builder.XMLElement, { attributes, content }: Element): void {
  node.attribute(attributes);
  if (typeof content === "string") node.text(content);
  else for (const child of content) if (child) fill(node.element(child.name), child);
}
