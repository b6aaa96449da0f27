import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { chromium, firefox } from "playwright-core";

function findProgram(variable, names) {
  const wanted = process.env[variable] ? [process.env[variable]] : names;
  const path = process.env.PATH.split(delimiter)
    .flatMap((folder) => wanted.map((name) => resolve(folder, name)))
    .find(existsSync);
  if (!path) throw new Error(`This test needs ${names[0]} on the PATH, or named by ${variable}.`);
  return path;
}

/** The system's Chromium, with its own calls to the network switched off. */
export function launchChromium() {
  return chromium.launch({
    executablePath: findProgram("WINDROW_CHROMIUM", ["chromium", "chromium-browser"]),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/**
 * The system's Firefox, likewise. The channel makes Playwright drive it by WebDriver BiDi.
 * Playwright is held at 1.64, because 1.66 sends a command that Firefox ESR 153 does not know.
 */
export function launchFirefox() {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: findProgram("WINDROW_FIREFOX", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.trr.mode": 5,
      "dom.push.connection.enabled": false,
      "app.normandy.enabled": false,
      "app.update.disabledForTesting": true,
      "extensions.update.enabled": false,
      "media.gmp-manager.updateEnabled": false,
      "datareporting.policy.dataSubmissionEnabled": false,
    },
  });
}
