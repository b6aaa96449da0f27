import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { run, writeFiles } from "./support.js";

/** Bundles and minifies `code` for a browser. Throws if it reaches a Node built-in. */
export async function bundleForBrowser(project, code) {
  const { outputFiles } = await build({
    stdin: { contents: code, resolveDir: project },
    platform: "browser",
    format: "esm",
    bundle: true,
    minify: true,
    write: false,
    logLevel: "silent",
  });
  return outputFiles[0].text;
}

/** Runs `code` in headless Chromium. Returns the text that it leaves in the page's body. */
export async function runInChromium(project, code) {
  const page = `<!doctype html><meta charset="utf-8">
    <script>onerror = (message) => (document.body.textContent = message)</script>
    <script type="module">${await bundleForBrowser(project, code)}</script><body>`;
  writeFiles(project, { "page.html": page });
  const dom = await run(project, [
    process.env.WINDROW_CHROMIUM || "chromium",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    `--user-data-dir=${join(project, "profile")}`,
    "--virtual-time-budget=10000",
    "--dump-dom",
    pathToFileURL(join(project, "page.html")).href,
  ]);
  return dom.slice(dom.lastIndexOf("<body>") + "<body>".length, dom.lastIndexOf("</body>"));
}
