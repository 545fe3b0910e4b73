// Calls to the host's own model, outside the conversation.

import { createHash } from "node:crypto";

/** @typedef {import("./types").Context} Context */
/** @typedef {import("./types").Wanted} Wanted */
/** @typedef {NonNullable<Context["model"]>} Model */

/** @param {Context} ctx */
export function describeModel({ model }) {
  return model ? { model: fullName(model), endpoint: endpointOf(model) } : { model: "" };
}

/**
 * Tell whether a call to this model stays with the conversation's provider, or goes where the user chose.
 * @param {Model} model
 * @param {Wanted} wanted
 */
export function isWanted(model, { name, endpoint, anywhere }) {
  return endpointOf(model) === endpoint || (anywhere && isNamed(model, name));
}

/**
 * @param {Context} ctx
 * @param {{prompt: string, wanted: Wanted, thinking: any, seconds: number}} call
 * @param {AbortSignal} shutdown
 * @returns the reply, or null if the host has no such model
 */
export async function complete(ctx, { prompt, wanted, thinking, seconds }, shutdown) {
  const model = wanted.name ? findModel(ctx, wanted) : ctx.model;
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
    cached_tokens: reply.usage.cacheRead + reply.usage.cacheWrite,
    is_cut_off: reply.stopReason === "length",
  };
}

/**
 * @param {Context} ctx
 * @param {Wanted} wanted
 */
function findModel(ctx, wanted) {
  const models = [...(ctx.model ? [ctx.model] : []), ...ctx.modelRegistry.getAvailable()];
  const found = models.filter((one) => isNamed(one, wanted.name) && isWanted(one, wanted));
  return (
    found.find((one) => fullName(one) === wanted.name) ??
    found.find((one) => endpointOf(one) === wanted.endpoint) ??
    found[0]
  );
}

/**
 * @param {Model} model
 * @param {string} name "provider/id", or an id alone
 */
function isNamed(model, name) {
  return fullName(model) === name || model.id === name;
}

/** @param {Model} model */
function fullName({ provider, id }) {
  return `${provider}/${id}`;
}

/**
 * Hash what the host's files don't tell: an extension may move a provider, and --api-key replaces its key.
 * @param {Model} model
 */
function endpointOf({ provider, baseUrl }) {
  const key = process.argv.find((_, index) => process.argv[index - 1] === "--api-key");
  return createHash("sha256")
    .update(JSON.stringify([provider, baseUrl, key]))
    .digest("hex")
    .slice(0, 16);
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
