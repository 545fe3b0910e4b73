// Which host this is, how it was started, and how to reach its user.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Writable } from "node:stream";

/** @typedef {import("./types").Context} Context */
/** @typedef {import("./types").Launch} Launch */

/**
 * Selesai loads Pi's extensions too.
 * @param {Launch} launch
 */
export function hostName(launch) {
  return process.title.startsWith("selesai") ? "selesai" : launch.host;
}

/**
 * The command that starts this host again. A program that only embeds it must not be run.
 * @param {Launch} launch
 */
export function hostCommand(launch) {
  if (!["pi", "selesai"].includes(process.title)) return [hostName(launch)];
  const isScript = existsSync(process.argv[1]) && !process.argv[1].includes("$bunfs");
  return isScript ? [process.execPath, process.argv[1]] : [process.execPath];
}

/**
 * Older hosts don't say.
 * @param {Context} ctx
 */
export function modeOf(ctx) {
  const given = process.argv.find((_, place) => process.argv[place - 1] === "--mode");
  return ctx.mode ?? (given === "rpc" || given === "json" ? given : ctx.hasUI ? "tui" : "print");
}

/**
 * Say something in passing.
 * @param {Context} ctx
 * @param {string} text
 * @param {import("./types").Level} level
 */
export function notify(ctx, text, level) {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else if (level !== "info") console.error(text);
}

/**
 * Give a command's output.
 * @param {Context} ctx
 * @param {string | Error} output
 */
export async function answer(ctx, output) {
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
 * Lend the terminal to a full-screen program, as the host does for an editor.
 * @param {Context} ctx
 * @param {Launch} launch
 * @param {string[]} command
 * @returns {Promise<string>} what it complained of, if anything
 */
export function fullScreen(ctx, launch, [program, ...words]) {
  return ctx.ui.custom((tui, _theme, _keys, done) => {
    tui.stop();
    const { error, status, stderr } = spawnSync(program, words, {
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
