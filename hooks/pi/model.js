// Calls to the host's own model, outside the conversation.

/** @typedef {import("./types").Context} Context */

/**
 * @param {Context} ctx
 * @param {{prompt: string, model: string, thinking: any, seconds: number}} call
 * @param {AbortSignal} shutdown
 * @returns the reply, or null if the host has no such model
 */
export async function complete(ctx, { prompt, model: name, thinking, seconds }, shutdown) {
  const model = name ? findModel(ctx, name) : ctx.model;
  if (!model) return null;
  const reply = await ask(
    ctx,
    model,
    { messages: [{ role: "user", content: [{ type: "text", text: prompt }], timestamp: Date.now() }] },
    {
      signal: AbortSignal.any([shutdown, AbortSignal.timeout(Math.ceil(seconds * 1000))]),
      reasoning: thinking && thinking !== "off" ? thinking : undefined,
    },
  );
  if (reply.stopReason === "error" || reply.stopReason === "aborted") {
    throw new Error(reply.errorMessage ?? reply.stopReason);
  }
  return {
    text: reply.content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    input_tokens: reply.usage.input,
    output_tokens: reply.usage.output,
  };
}

/**
 * @param {Context} ctx
 * @param {string} name "provider/id", or an id alone
 */
function findModel(ctx, name) {
  const models = ctx.modelRegistry.getAvailable();
  return models.find((one) => `${one.provider}/${one.id}` === name) ?? models.find((one) => one.id === name);
}

/**
 * Call through the registry, which knows the providers that extensions add. Older hosts cannot.
 * @param {Context} ctx
 * @param {Parameters<Context["modelRegistry"]["streamSimple"]>} call
 */
async function ask({ modelRegistry }, ...[model, conversation, options]) {
  if (modelRegistry.streamSimple) return modelRegistry.streamSimple(model, conversation, options).result();
  const auth = await modelRegistry.getApiKeyAndHeaders(model);
  if (!auth.ok) throw new Error(auth.error);
  const { completeSimple } = await import("@mariozechner/pi-ai");
  return completeSimple(model, conversation, { ...options, apiKey: auth.apiKey, headers: auth.headers });
}
