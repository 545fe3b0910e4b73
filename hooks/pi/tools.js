// Offering our tools to the model, and hiding another extension's tools that they replace.

import { renderer } from "./results.js";

/** @typedef {import("./types").Pi} Pi */

export class Tools {
  /** @type {string[]} */
  #ours = [];
  /** @type {string[]} */
  #displaced = [];
  #pi;

  /** @param {Pi} pi */
  constructor(pi) {
    this.#pi = pi;
    // Selesai's capability gateway deactivates our tools after every run, and can activate the replaced
    // ones during a run. `input` fires before the system prompt lists the tools.
    pi.on("input", () => this.#activate());
    pi.on("before_agent_start", () => this.#activate());
    pi.on("tool_result", () => this.#activate());
    pi.on("tool_call", ({ toolName }) => {
      if (!this.#displaced.includes(toolName)) return undefined;
      return { block: true, reason: `${toolName} is switched off. Use ${this.#ours.join(", ")}.` };
    });
  }

  /**
   * Call this once the session has started: two extensions that claim a name while loading stop the host.
   * @param {import("./types").Offer} offer
   * @param {(name: string, input: unknown, signal?: AbortSignal) => Promise<string>} run
   */
  async register({ tools, displaced }, run) {
    const renderResult = await renderer();
    this.#ours = tools.map((tool) => tool.name);
    this.#displaced = displaced;
    for (const tool of tools) {
      this.#pi.registerTool({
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
    this.#activate();
  }

  #activate() {
    const active = this.#pi.getActiveTools();
    const kept = active.filter((name) => !this.#displaced.includes(name));
    const missing = this.#ours.filter((name) => !active.includes(name));
    if (missing.length || kept.length < active.length) this.#pi.setActiveTools([...kept, ...missing]);
  }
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
