import { once } from "node:events";
import { join } from "node:path";
import { runServer } from "verdaccio";

/** A registry on loopback that holds only what is published to it. */
export async function startRegistry(folder) {
  const server = await runServer({
    self_path: folder,
    configPath: join(folder, "config.yaml"),
    storage: join(folder, "storage"),
    max_body_size: "50mb",
    packages: { "@windrow/*": { access: "$all", publish: "$all" } },
    web: { enable: false },
    log: { type: "stdout", level: "fatal" },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  return {
    url,
    /** Sends the scope there, and leaves other packages with the usual registry. */
    npmrc: `@windrow:registry=${url}\n${url.replace("http:", "")}:_authToken=none\n`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
