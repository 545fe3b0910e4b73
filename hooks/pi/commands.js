// Slash commands. When two extensions share a name, the host renames both, to NAME:1 and NAME:2.
// The plain name then arrives as ordinary input, and we answer it.

/** @typedef {import("./types").Context} Context */

export class Commands {
  /** @type {Map<string, string>} descriptions, by name */
  #ours = new Map();
  #pi;
  #run;

  /**
   * @param {import("./types").Pi} pi
   * @param {(name: string, text: string, ctx: Context) => Promise<void>} run
   */
  constructor(pi, run) {
    this.#pi = pi;
    this.#run = run;
  }

  /**
   * @param {import("./types").Offer} offer
   * @param {Context} ctx
   */
  register({ commands }, ctx) {
    for (const { name, description } of commands) {
      this.#ours.set(name, description);
      this.#pi.registerCommand(name, { description, handler: (text, now) => this.#run(name, text, now) });
    }
    if (this.#pi.getCommands().some(({ name }) => this.#clashing(name))) this.#completePlainNames(ctx);
  }

  /**
   * Run what was typed if it is a command of ours, and tell whether it was.
   * @param {string} typed
   * @param {Context} ctx
   */
  async intercept(typed, ctx) {
    const [, name = "", text = ""] = /^\/(\S+)(.*)$/s.exec(typed) ?? [];
    if (this.#ours.has(name)) await this.#run(name, text, ctx);
    return this.#ours.has(name);
  }

  /**
   * Enter takes the first suggestion, which would be the other extension's NAME:1.
   * @param {Context} ctx
   */
  #completePlainNames(ctx) {
    ctx.ui.addAutocompleteProvider?.((inner) =>
      Object.assign(Object.create(inner), {
        /** @type {typeof inner.getSuggestions} */
        getSuggestions: async (...where) => {
          const found = await inner.getSuggestions(...where);
          if (!found || !/^\/[^\s:]*$/.test(found.prefix)) return found;
          const items = found.items.map((item) => {
            const name = this.#clashing(item.value);
            return name ? { value: name, label: name, description: this.#ours.get(name) } : item;
          });
          return { ...found, items: [...new Map(items.map((item) => [item.value, item])).values()] };
        },
      }),
    );
  }

  /**
   * Give our NAME for NAME:1.
   * @param {string} numbered
   */
  #clashing(numbered) {
    const name = /^(.+):\d+$/.exec(numbered)?.[1];
    return name && this.#ours.has(name) ? name : undefined;
  }
}
