// Gives the page its keys.

import { byId } from "./dom.js";
import { toggleTheme } from "./theme.js";

const ZOOM_STEP = 1.3;
const PRESSED_BY_SPACE = 'button, input[type="checkbox"]';

/** Whether the focused control has its own use for the key. */
function isForControl({ target, key }) {
  if (target.matches('input[type="range"]')) return /^(Arrow|Home|End)/.test(key);
  if (target.matches(PRESSED_BY_SPACE)) return key === " ";
  return target.matches("input, select") || (target.id === "source" && /^(Home|End| )/.test(key));
}

export function bindKeys(page) {
  const { camera } = page.diagram;
  const shortcuts = {
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    0: () => camera.fit(),
    d: () => byId("diagram").focus(),
    m: () => page.sequence?.toggle(),
    s: () => byId("state").focus(),
    t: toggleTheme,
    "?": () => byId("help").showModal(),
    ...page.picker.shortcuts(),
    ...page.player?.shortcuts(),
  };
  for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0", theme: "t", "show-help": "?" })) {
    byId(id).addEventListener("click", shortcuts[key]);
  }
  // A button keeps the focus, and with it the space bar, only if the keyboard pressed it.
  addEventListener("click", (event) => {
    if (event.detail > 0 && document.activeElement.matches(PRESSED_BY_SPACE)) document.activeElement.blur();
  });
  addEventListener("keydown", (event) => {
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (event.defaultPrevented || isBrowsers || byId("help").open) return;
    const shortcut = shortcuts[event.key] ?? shortcuts[event.key.toLowerCase()];
    if (event.key === "Escape") {
      // Left to itself, the browser would empty the search field without saying so.
      event.preventDefault();
      event.target.blur();
    } else if (shortcut && !isForControl(event)) {
      event.preventDefault();
      shortcut();
    }
  });
}
