// The only extension of ours in a model call through print mode. It stops a call that would go astray.

import { isWanted } from "./model.js";

/** @param {import("./types").Pi} pi */
export default function (pi) {
  const wanted = JSON.parse(process.env.VAULT_MEMORY_MODEL ?? "{}");

  pi.on("before_agent_start", (_, ctx) => {
    if (wanted.name && !(ctx.model && isWanted(ctx.model, wanted))) {
      stop(
        `Nothing was sent: in print mode, ${wanted.name} leads to another provider or key. ` +
          "If an extension sets up the provider, list it in childExtensionPaths.",
      );
    }
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant" && message.stopReason === "length") stop("The answer was cut off.");
  });
}

/** @param {string} reason */
function stop(reason) {
  console.error(reason);
  process.exit(1); // the host would catch an exception, and carry on
}
