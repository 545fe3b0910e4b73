// Which host this is, how it was started, and how to reach its user.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Writable } from "node:stream";

/** @typedef {import("./types").Context} Context */
/** @typedef {import("./types").Launch} Launch */

/**
 * Return the host's name. Selesai loads Pi's extensions too, so the loader's name may be wrong.
 * @param {Launch} launch
 */
export function hostName(launch) {
  return process.title.startsWith("selesai") ? "selesai" : launch.host;
}

/**
 * Return the command that starts this host. If another program embeds the host, use the host's name.
 * @param {Launch} launch
 */
export function hostCommand(launch) {
  if (!["pi", "selesai"].includes(process.title)) return [hostName(launch)];
  const isScript = existsSync(process.argv[1]) && !process.argv[1].includes("$bunfs");
  return isScript ? [process.execPath, process.argv[1]] : [process.execPath];
}

/**
 * Return the host's mode. Older hosts lack `ctx.mode`, so there it is read from the command line.
 * @param {Context} ctx
 */
export function modeOf(ctx) {
  const given = process.argv.find((_, index) => process.argv[index - 1] === "--mode");
  return ctx.mode ?? (given === "rpc" || given === "json" ? given : ctx.hasUI ? "tui" : "print");
}

/**
 * Show a notice. Without a user interface, only warnings and errors are printed.
 * @param {Context} ctx
 * @param {string} text
 * @param {import("./types").Level} level
 */
export function notify(ctx, text, level) {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else if (level !== "info") console.error(text);
}

/**
 * Show a command's output or error.
 * @param {Context} ctx
 * @param {string | Error} output
 */
export async function showOutput(ctx, output) {
  const failed = typeof output !== "string";
  const text = failed ? output.message : output;
  if (ctx.hasUI) {
    if (text) ctx.ui.notify(text, failed ? "error" : "info");
  } else if (failed || modeOf(ctx) === "json") {
    console.error(text);
    if (failed) process.exitCode = 1;
  } else {
    // In print mode the host points `process.stdout.write` at standard error.
    await new Promise((done) => Writable.prototype.write.call(process.stdout, `${text}\n`, "utf8", done));
  }
}

/**
 * Run a full-screen program in the terminal, as the host does for an editor.
 * @param {Context} ctx
 * @param {Launch} launch
 * @param {string[]} command
 * @returns {Promise<string>} its error output, or an empty string if it succeeded
 */
export function runFullScreen(ctx, launch, [program, ...args]) {
  return ctx.ui.custom((tui, _theme, _keys, done) => {
    tui.stop();
    const { error, status, stderr } = spawnSync(program, args, {
      cwd: ctx.cwd,
      env: { ...launch.env, ...process.env },
      stdio: ["inherit", "inherit", "pipe"],
    });
    tui.start();
    tui.requestRender(true);
    done(status === 0 ? "" : String(error ?? stderr));
    return { render: () => [], invalidate() {} };
  });
}
