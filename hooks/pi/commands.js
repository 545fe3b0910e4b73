// Slash commands. When two extensions share a name, the host renames both, to NAME:1 and NAME:2.
// The plain name then arrives as ordinary input, and we answer it.

/** @typedef {import("./types").Context} Context */

/**
 * Register the commands, and return their descriptions by name.
 * @param {import("./types").Pi} pi
 * @param {Context} ctx
 * @param {import("./types").Offer} offer
 * @param {(name: string, text: string, ctx: Context) => Promise<void>} run
 */
export function registerCommands(pi, ctx, { commands }, run) {
  const ours = new Map(commands.map(({ name, description }) => [name, description]));
  for (const [name, description] of ours) {
    pi.registerCommand(name, { description, handler: (text, context) => run(name, text, context) });
  }
  if (pi.getCommands().some(({ name }) => plainName(name, ours))) completePlainNames(ctx, ours);
  return ours;
}

/**
 * Suggest NAME in place of NAME:1 and NAME:2. Otherwise Enter would pick the other extension's command.
 * @param {Context} ctx
 * @param {Map<string, string>} ours
 */
function completePlainNames(ctx, ours) {
  ctx.ui.addAutocompleteProvider?.((inner) =>
    Object.assign(Object.create(inner), {
      /** @type {typeof inner.getSuggestions} */
      getSuggestions: async (...position) => {
        const found = await inner.getSuggestions(...position);
        if (!found || !/^\/[^\s:]*$/.test(found.prefix)) return found;
        const items = found.items.map((item) => {
          const name = plainName(item.value, ours);
          return name ? { value: name, label: name, description: ours.get(name) } : item;
        });
        return { ...found, items: [...new Map(items.map((item) => [item.value, item])).values()] };
      },
    }),
  );
}

/**
 * Return NAME for NAME:1 if it is one of our commands.
 * @param {string} numbered
 * @param {Map<string, string>} ours
 */
function plainName(numbered, ours) {
  const name = /^(.+):\d+$/.exec(numbered)?.[1];
  return name && ours.has(name) ? name : undefined;
}
