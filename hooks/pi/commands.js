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
      this.#pi.registerCommand(name, {
        description,
        handler: (text, context) => this.#run(name, text, context),
      });
    }
    if (this.#pi.getCommands().some(({ name }) => this.#plainName(name))) this.#completePlainNames(ctx);
  }

  /**
   * Run the typed text if it is one of our commands, and return whether it was.
   * @param {string} typed
   * @param {Context} ctx
   */
  async intercept(typed, ctx) {
    const [, name = "", text = ""] = /^\/(\S+)(.*)$/s.exec(typed) ?? [];
    if (this.#ours.has(name)) await this.#run(name, text, ctx);
    return this.#ours.has(name);
  }

  /**
   * Suggest NAME in place of NAME:1 and NAME:2. Otherwise Enter would pick the other extension's command.
   * @param {Context} ctx
   */
  #completePlainNames(ctx) {
    ctx.ui.addAutocompleteProvider?.((inner) =>
      Object.assign(Object.create(inner), {
        /** @type {typeof inner.getSuggestions} */
        getSuggestions: async (...position) => {
          const found = await inner.getSuggestions(...position);
          if (!found || !/^\/[^\s:]*$/.test(found.prefix)) return found;
          const items = found.items.map((item) => {
            const name = this.#plainName(item.value);
            return name ? { value: name, label: name, description: this.#ours.get(name) } : item;
          });
          return { ...found, items: [...new Map(items.map((item) => [item.value, item])).values()] };
        },
      }),
    );
  }

  /**
   * Return NAME for NAME:1 if it is one of our commands.
   * @param {string} numbered
   */
  #plainName(numbered) {
    const name = /^(.+):\d+$/.exec(numbered)?.[1];
    return name && this.#ours.has(name) ? name : undefined;
  }
}
