// Runs PostgreSQL and Temporal on loopback. `node scripts/servers.js --help` says how.
import "../apps/servers/src/main.js";
