// Shortening a tool's result on screen. The model, and a person who expands it, get the whole text.

import { stripVTControlCharacters } from "node:util";

const MAX_LINES = 10;
const FENCE = /^<memory-context>\n.*\n+|\n<\/memory-context>/g;

/** Return a tool's `renderResult`. Without pi-tui, return nothing, and the host uses its default. */
export async function renderer() {
  const { Text } = (await import("@mariozechner/pi-tui").catch(() => undefined)) ?? {};
  if (!Text) return undefined;
  /** @type {import("./types").RenderResult} */
  return ({ content }, { expanded }, theme) => {
    const whole = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const text = stripVTControlCharacters(expanded ? whole : summarise(whole)).replace(/[^\P{Cc}\n]/gu, " ");
    return new Text(theme.fg("toolOutput", text), 0, 0);
  };
}

/** @param {string} text JSON that reports a change or a refusal, or else recalled text */
function summarise(text) {
  try {
    const { message, error, path, warnings = [] } = JSON.parse(text);
    if (error ?? message) return [error ?? `${message} ${path ?? ""}`, ...warnings].join("\n");
  } catch {
    // It is not JSON.
  }
  const lines = text.replace(FENCE, "").split("\n");
  const more = lines.length > MAX_LINES ? [`… ${lines.length - MAX_LINES} more lines`] : [];
  return [...lines.slice(0, MAX_LINES), ...more].join("\n");
}
