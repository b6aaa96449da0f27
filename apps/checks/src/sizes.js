import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const kB = (bytes) => `${Math.round(bytes / 1000).toLocaleString("en")} kB`;

function bytesIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, { parentPath, name }) => sum + fs.statSync(join(parentPath, name)).size, 0);
}

/** The size of the package `name` in `project`, alone and with all that was installed with it. */
export function installedSize(project, name) {
  const modules = join(project, "node_modules");
  return { alone: kB(bytesIn(join(modules, name))), installed: kB(bytesIn(modules)) };
}

export function bundledSize(code) {
  return { minified: kB(Buffer.byteLength(code)), gzipped: kB(gzipSync(code).length) };
}
