// JSON that keeps 64-bit integers whole, in browsers that let a reviver see the source text.

const exact: JSON & { rawJSON?: (text: string) => unknown; isRawJSON?: (of: unknown) => boolean } =
  JSON;

export function parseJson(text: string): unknown {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) => {
    const source = context?.source ?? "";
    const rounded = !Number.isSafeInteger(value) && /^-?\d+$/.test(source);
    return rounded && exact.rawJSON ? exact.rawJSON(source) : value;
  });
}

export function typeName(value: unknown): string {
  if (value === null) return "null";
  if (exact.isRawJSON?.(value)) return "number";
  if (Array.isArray(value)) return "list";
  return typeof value === "string" ? "text" : typeof value;
}

/** What an operator typed: JSON if it is that, else text. Throws if it only begins like JSON. */
export function readValue(typed: string): unknown {
  try {
    return parseJson(typed);
  } catch {
    if (!/^\s*["[{]/.test(typed)) return typed;
    throw new Error(`Expected JSON, found ${typed.slice(0, 40)}. For text, put it in quotes.`);
  }
}

/** What an operator would type for `readValue` to give this value. */
export function writeValue(value: unknown, indent?: number): string {
  const plain = typeof value === "string" && /^(?!(true|false|null)\s*$)\p{L}.*$/u.test(value);
  return plain ? value : JSON.stringify(value, null, indent);
}
