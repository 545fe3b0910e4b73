// Written by `vault-memory install`, and removed by `vault-memory uninstall`.
// The extension itself stays in the Python package, so that one upgrade renews both.

/** @type {import("./types").Launch} */
const launch = JSON.parse("LAUNCH");

/** @param {import("./types").Pi} pi */
export default async function (pi) {
  try {
    (await import(launch.extension)).default(pi, launch);
  } catch (error) {
    // An extension that throws while loading stops the host.
    const cause = String(error).split("\n")[0];
    const text = `vault-memory is off: ${cause}. Run \`vault-memory install ${launch.host}\` again.`;
    pi.on("session_start", (_, ctx) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text)));
  }
}
