// Light or dark: as the user last chose, or else as the system is.

import { byId } from "./dom.js";

const THEME_KEY = "detent-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");

/** A browser may deny a file its storage. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").setAttribute("aria-pressed", theme === "dark");
}

/** Choosing the system's own theme goes back to following it. */
export function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  withStorage((store) => (theme === systemTheme() ? store.removeItem(THEME_KEY) : store.setItem(THEME_KEY, theme)));
  setTheme(theme);
}

export function startTheme() {
  const follow = () => setTheme(withStorage((store) => store.getItem(THEME_KEY)) ?? systemTheme());
  follow();
  prefersDark.addEventListener("change", follow);
}
