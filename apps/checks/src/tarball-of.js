import { join } from "node:path";
import { packAll, tarballName } from "../../../scripts/tarballs.js";
import { publishedPackages, root } from "../../../scripts/workspace.js";

// CI packs once, and names the folder.
let folder = process.env.WINDROW_TARBALLS;

/** The tarball of a published package. */
export function tarballOf({ manifest }) {
  if (!folder) {
    // Test files run side by side.
    folder = join(root, ".cache/tarballs", process.env.VITEST_POOL_ID);
    packAll(publishedPackages(), folder);
  }
  return join(folder, tarballName(manifest));
}
