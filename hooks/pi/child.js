// The Python process that serves one conversation. vault_memory/hosts/pi/rpc.py describes the messages.

import { spawn } from "node:child_process";

const MAX_STARTS = 3;
const EXIT_TIMEOUT_MS = 500;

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
   * Send a request, restarting the process if it has died. `signal` ends the wait, but not the work.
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
        keepHostAlive(child, true);
        send(child, { id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", giveUp);
      this.#pending.delete(id);
      keepHostAlive(child, this.#pending.size > 0);
    }
  }

  /**
   * Close the process's input, which tells it to finish and exit. Wait at most EXIT_TIMEOUT_MS for that.
   * @param {boolean} succeeded whether another conversation follows in this host
   */
  async close(succeeded) {
    this.closed = true;
    const child = this.#process;
    if (!child) return;
    send(child, { id: ++this.#lastId, method: "leave", params: { succeeded } });
    child.stdin.end();
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, EXIT_TIMEOUT_MS);
      child.once("exit", () => resolve(clearTimeout(timer)));
    });
    this.#onExit(child, "The conversation has ended.");
  }

  /** Kill a process that never answered, since it may not be reading its input. */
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
        // Detached from the terminal, so Ctrl-C cannot interrupt a write and git cannot prompt.
        detached: process.platform !== "win32",
        windowsHide: true,
      },
    );
    const remedy = `Run \`vault-memory doctor\`, or \`vault-memory install ${this.#launch.host}\` again, then restart the host.`;
    let partialLine = "";
    let stderrTail = "";
    child.on("error", (error) => this.#onExit(child, `Python did not start (${error.message}). ${remedy}`));
    child.on("close", (code, signal) => {
      const reason = stderrTail.trim().split("\n").pop() || signal || `exit code ${code}`;
      this.#onExit(child, `Its Python process stopped (${reason}). ${remedy}`);
    });
    child.stdin.on("error", () => {}); // "close" reports the cause
    child.stderr.setEncoding("utf8").on("data", (text) => {
      stderrTail = (stderrTail + text).slice(-500);
    });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (partialLine + text).split("\n");
      partialLine = lines.pop() ?? "";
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
    const { id, method, params, result, error } = parseMessage(line);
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
  #onExit(child, cause) {
    if (this.#process !== child) return;
    this.#process = undefined;
    this.#cause = cause;
    if (!this.#pending.size) this.#services.crashed({ text: cause });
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
 * Parse a line, ignoring what a wrapper script or a site module prints before our code runs.
 * @param {string} line
 */
function parseMessage(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

/**
 * Keep the host's event loop alive only while a request is pending. In print mode the host exits when the
 * loop is empty, so a permanent reference would hang it, and no reference would end it too early.
 * @param {import("node:child_process").ChildProcess} child
 * @param {boolean} keep
 */
function keepHostAlive(child, keep) {
  for (const handle of /** @type {any[]} */ ([child, child.stdin, child.stdout, child.stderr])) {
    handle?.[keep ? "ref" : "unref"]?.();
  }
}
