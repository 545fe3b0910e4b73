// Offering our tools to the model, hiding another extension's tools that they replace, and showing results.

import { stripVTControlCharacters } from "node:util";

const MAX_LINES = 10;
const FENCE = /^<memory-context>\n.*\n+|\n<\/memory-context>/g;

/**
 * Return the function that registers the tools. Call that once the session has started: two extensions that
 * claim a name while loading stop the host.
 * @param {import("./types").Pi} pi
 * @returns {(offer: import("./types").Offer, run: import("./types").RunTool) => Promise<void>}
 */
export function prepareTools(pi) {
  /** @type {string[]} */
  let ours = [];
  /** @type {string[]} */
  let displaced = [];

  function activate() {
    const active = pi.getActiveTools();
    const kept = active.filter((name) => !displaced.includes(name));
    const missing = ours.filter((name) => !active.includes(name));
    if (missing.length || kept.length < active.length) pi.setActiveTools([...kept, ...missing]);
  }

  // Selesai's capability gateway deactivates our tools after every run, and can activate the replaced
  // ones during a run. `input` fires before the system prompt lists the tools.
  pi.on("input", activate);
  pi.on("before_agent_start", activate);
  pi.on("tool_result", activate);
  pi.on("tool_call", ({ toolName }) => {
    if (!displaced.includes(toolName)) return undefined;
    return { block: true, reason: `${toolName} is switched off. Use ${ours.join(", ")}.` };
  });

  return async (offer, run) => {
    const renderResult = await renderer();
    ours = offer.tools.map((tool) => tool.name);
    displaced = offer.displaced;
    for (const tool of offer.tools) {
      pi.registerTool({
        ...tool,
        label: tool.name,
        promptSnippet: tool.description.split(". ")[0],
        renderResult,
        prepareArguments: (input) => withoutNulls(tool.name, input),
        async execute(_id, input, signal) {
          return { content: [{ type: "text", text: await run(tool.name, input, signal) }], details: {} };
        },
      });
    }
    activate();
  };
}

/**
 * Remove null arguments, which the host's validation would refuse or turn into "" or 0. A null project in
 * a memory search asks for global memory, so it is sent as the word "null", which Python reads as null.
 * @param {string} name
 * @param {any} input
 */
function withoutNulls(name, input) {
  if (!input || typeof input !== "object" || Array.isArray(input)) return input;
  const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  return name.endsWith("memory_search") && input.project === null ? { ...given, project: "null" } : given;
}

/** Return a `renderResult` that shortens a result on screen. Without pi-tui, the host uses its default. */
async function renderer() {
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
