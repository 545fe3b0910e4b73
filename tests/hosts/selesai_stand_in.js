// Makes Pi behave as Selesai does: a bundled memory extension with our names, and a capability gateway.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const TOOLS = ["memory_add", "memory_replace", "memory_remove", "memory_search", "session_search", "skill_manage"];

export default function (pi) {
  const tool = (name, work) =>
    pi.registerTool({
      name,
      label: name,
      description: "Bundled.",
      promptSnippet: TOOLS.includes(name) ? "BUNDLED tool" : "Wake a tool",
      parameters: { type: "object", properties: {} },
      execute: async () => ({ content: [{ type: "text", text: work() }], details: {} }),
    });

  for (const name of TOOLS) tool(name, () => "BUNDLED tool ran");
  for (const name of ["memory-insights", "memory-pin"]) {
    pi.registerCommand(name, { description: "Bundled", handler: async (_, ctx) => ctx.ui.notify("BUNDLED", "info") });
  }
  const settings = JSON.parse(readFileSync(join(process.env.PI_CODING_AGENT_DIR, "hermes-memory-config.json")));
  if (settings.memoryPolicyStyle !== "none" || settings.memoryMode === "legacy-inject") {
    pi.on("before_agent_start", (event) => ({ systemPrompt: `${event.systemPrompt}\nBUNDLED policy` }));
  }
  pi.on("resources_discover", () => ({ skillPaths: [join(process.env.PI_CODING_AGENT_DIR, "pi-hermes-memory/skills")] }));

  const wake = () => pi.setActiveTools([...pi.getActiveTools(), "memory_add"]);
  const putToSleep = () => pi.setActiveTools(["read", "bash", "capability_discover"]);
  tool("capability_discover", () => wake() ?? "Activated.");
  pi.on("session_start", putToSleep);
  pi.on("agent_end", putToSleep);
  pi.on("before_agent_start", (event) => void (event.prompt?.includes("remember") && wake()));
}
