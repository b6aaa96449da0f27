import { join } from "node:path";
import { packAll, tarballName } from "../../../scripts/tarballs.js";
import { publishedPackages, root } from "../../../scripts/workspace.js";

// CI packs once, and names the folder.
let folder = process.env.WINDROW_TARBALLS;

/** The tarball of a published package. */
export function tarballOf({ manifest }) {
  if (!folder) {
    folder = join(root, ".cache/tarballs");
    packAll(publishedPackages(), folder);
  }
  return join(folder, tarballName(manifest));
}
