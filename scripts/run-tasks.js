// Usage: run-tasks.js TASK [PACKAGE…] [TURBO OPTIONS]. Installs what is needed, then runs TASK in
// the named packages, or in each that has it.
import { allPackages, install, packageNamed, turbo } from "./workspace.js";

const [task, ...args] = process.argv.slice(2);
const options = args.filter((arg) => arg.startsWith("-"));
const named = args.filter((arg) => !arg.startsWith("-")).map((name) => packageNamed(name));
const names = (named.length > 0 ? named : allPackages())
  .filter(({ manifest }) => manifest.scripts?.[task])
  .map(({ manifest }) => manifest.name);

if (names.length === 0) {
  console.error(`No such package has a ${task} script.`);
  process.exit(2);
}
install(names);
turbo([task], names, { options: ["--continue=dependencies-successful", ...options] });
