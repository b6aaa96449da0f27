// Usage: conda.js SPEC [-- COMMAND…]. Installs a program from conda-forge, once. Then it prints the
// program's folder, or runs the command with that folder first on the PATH.
import { condaCommand } from "../apps/servers/src/conda.js";

try {
  condaCommand(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
