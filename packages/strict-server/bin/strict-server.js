#!/usr/bin/env node
// Usage: strict-server.js [OPTIONS_MODULE [ARGS…]]. Prints its URL, and serves until it is stopped.
import { pathToFileURL } from "node:url";
import { startStrictServer } from "../dist/index.js";

const [file, ...args] = process.argv.slice(2);
const exported = file ? (await import(pathToFileURL(file))).default : {};
const server = await startStrictServer(
  typeof exported === "function" ? await exported(args) : exported,
);

const stop = () => server.close().then(() => process.exit());
for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.once(event, stop);

const { url, requests, rejections, overflows, counts } = server;
process.on("message", () => process.send({ requests, rejections, overflows, counts }));
process.send?.(url);
console.log(url);
