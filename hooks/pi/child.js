// The Python process behind one conversation. vault_memory/hosts/pi/rpc.py describes the messages.

import { spawn } from "node:child_process";

const MAX_STARTS = 3;
const EXIT_MS = 500;

export class Child {
  /** @type {import("node:child_process").ChildProcessWithoutNullStreams | undefined} */
  #process;
  /** @type {Map<number, {resolve(result: any): void, reject(error: Error): void}>} */
  #pending = new Map();
  #lastId = 0;
  #starts = 0;
  #cause = "";
  #launch;
  #conversation;
  #services;
  closed = false;

  /**
   * @param {import("./types").Launch} launch
   * @param {object} conversation
   * @param {import("./types").Services} services
   */
  constructor(launch, conversation, services) {
    this.#launch = launch;
    this.#conversation = conversation;
    this.#services = services;
  }

  /**
   * Ask, starting the process if it has died. A signal ends the wait, though not the work.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    const child = this.#process ?? this.#start();
    const id = ++this.#lastId;
    const giveUp = () =>
      this.#pending.get(id)?.reject(new Error("Its Python process has not answered in time."));
    signal?.addEventListener("abort", giveUp);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { resolve, reject });
        holdHostOpen(child, true);
        send(child, { id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", giveUp);
      this.#pending.delete(id);
      holdHostOpen(child, this.#pending.size > 0);
    }
  }

  /**
   * End the process's input, which is its sign to finish and leave. The host waits only a moment.
   * @param {boolean} succeeded whether another conversation follows in this host
   */
  async close(succeeded) {
    this.closed = true;
    const child = this.#process;
    if (!child) return;
    send(child, { id: ++this.#lastId, method: "leave", params: { succeeded } });
    child.stdin.end();
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, EXIT_MS);
      child.once("exit", () => resolve(clearTimeout(timer)));
    });
    this.#lost(child, "The conversation has ended.");
  }

  /** End a process that never came up, and so may not be reading its input. */
  abandon() {
    this.#starts = MAX_STARTS;
    this.#process?.kill("SIGKILL");
  }

  #start() {
    if (this.closed || ++this.#starts > MAX_STARTS) throw new Error(this.#cause);
    const [python, ...options] = this.#launch.python;
    const child = spawn(
      python,
      [...options, "-m", "vault_memory.hosts.pi", JSON.stringify(this.#conversation)],
      {
        env: { ...this.#launch.env, ...process.env },
        // Without the terminal, Ctrl-C cannot cut a write short, and git cannot prompt over the screen.
        detached: process.platform !== "win32",
        windowsHide: true,
      },
    );
    const remedy = `Run \`vault-memory doctor\`, or \`vault-memory install ${this.#launch.host}\` again, then restart the host.`;
    let unread = "";
    let complaint = "";
    child.on("error", (error) => this.#lost(child, `Python did not start (${error.message}). ${remedy}`));
    child.on("close", (code, signal) => {
      const lastWords = complaint.trim().split("\n").pop() || signal || `exit code ${code}`;
      this.#lost(child, `Its Python process stopped (${lastWords}). ${remedy}`);
    });
    child.stdin.on("error", () => {}); // "close" reports the cause
    child.stderr.setEncoding("utf8").on("data", (text) => {
      complaint = (complaint + text).slice(-500);
    });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) this.#receive(child, line);
    });
    this.#process = child;
    return child;
  }

  /**
   * @param {import("node:child_process").ChildProcessWithoutNullStreams} child
   * @param {string} line
   */
  async #receive(child, line) {
    const { id, method, params, result, error } = parsed(line);
    if (method === undefined) {
      if (error === undefined) this.#pending.get(id)?.resolve(result);
      else this.#pending.get(id)?.reject(new Error(error));
    } else if (!this.closed) {
      try {
        send(child, { id, result: (await this.#services[method](params)) ?? null });
      } catch (failure) {
        send(child, { id, error: failure instanceof Error ? failure.message : String(failure) });
      }
    }
  }

  /**
   * @param {import("node:child_process").ChildProcess} child
   * @param {string} cause
   */
  #lost(child, cause) {
    if (this.#process !== child) return;
    this.#process = undefined;
    this.#cause = cause;
    if (!this.#pending.size) this.#services.trouble({ text: cause });
    for (const request of this.#pending.values()) request.reject(new Error(cause));
  }
}

/**
 * @param {import("node:child_process").ChildProcessWithoutNullStreams} child
 * @param {object} message
 */
function send(child, message) {
  if (child.stdin.writable) child.stdin.write(`${JSON.stringify(message)}\n`);
}

/**
 * A wrapper script or a site module may print before our code runs.
 * @param {string} line
 */
function parsed(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

/**
 * Print mode ends when nothing holds it open: always holding would hang it, and never would cut it short.
 * @param {import("node:child_process").ChildProcess} child
 * @param {boolean} held
 */
function holdHostOpen(child, held) {
  for (const handle of /** @type {any[]} */ ([child, child.stdin, child.stdout, child.stderr])) {
    handle?.[held ? "ref" : "unref"]?.();
  }
}
