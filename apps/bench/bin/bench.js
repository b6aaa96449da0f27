#!/usr/bin/env node
import { existsSync, readdirSync } from "node:fs";

const dist = new URL("../dist/", import.meta.url);
const mainOf = (name) => new URL(`${name}/main.js`, dist);
const names = readdirSync(dist).filter((name) => existsSync(mainOf(name)));

// Taken out of argv, so that the benchmark sees only its own arguments.
const [name] = process.argv.splice(2, 1);
if (!names.includes(name)) {
  console.error(`Usage: npm run bench -- ${names.join(" | ")}`);
  process.exit(2);
}
await import(mainOf(name));
