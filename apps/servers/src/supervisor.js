// The parent of the servers, which takes orders on a Unix socket. As a process of its own it can
// stop them even when servers.js is killed, and nobody has to trust a stored process id.
import { once } from "node:events";
import { createServer } from "node:http";
import { SERVERS, stopAll } from "./programs.js";

const { socket, bins, stay } = JSON.parse(process.argv[2]);
const servers = {};
const variables = {};
let ready = false;

const control = createServer(async ({ url }, response) => {
  try {
    await started;
    if (url === "/restart-postgres") await servers.WINDROW_POSTGRES_URL.restart();
    if (url === "/stop") await stop();
    response.end(JSON.stringify({ variables }));
  } catch (error) {
    response.end(JSON.stringify({ error: error.message }));
  }
});

async function stop() {
  await stopAll();
  control.close();
}

async function start() {
  await once(control.listen(socket), "listening");
  const results = await Promise.allSettled(
    Object.entries(bins).map(async ([name, bin]) => {
      servers[name] = await SERVERS[name].start(bin);
      variables[name] = servers[name].address;
    }),
  );
  const failure = results.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

const started = start();
const stopOnceStarted = () => started.then(stop, () => {});
const report = (message) => process.send(message, () => process.channel?.unref());

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stopOnceStarted);
process.on("disconnect", () => (stay && ready) || stopOnceStarted());
try {
  await started;
  ready = true;
  report({ variables });
  if (!process.connected) await stop();
} catch (error) {
  await stop();
  report({ error: error.message });
}
