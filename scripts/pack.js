// Usage: pack.js [PACKAGE…]. Writes to tarballs/ the named packages and the siblings that they
// need, or every published package, and prints the command that installs them.
import { join } from "node:path";
import { packAll } from "./tarballs.js";
import { build, packageNamed, publishedPackages, root, withSiblings } from "./workspace.js";

const published = publishedPackages();
const named = process.argv.slice(2).map((name) => packageNamed(name, published));
const packages = withSiblings(named.length > 0 ? named : published);

build(packages.map(({ manifest }) => manifest.name));
const files = packAll(packages, join(root, "tarballs"));
console.log(["npm install", ...files.map((file) => `"${file}"`)].join(" \\\n  "));
