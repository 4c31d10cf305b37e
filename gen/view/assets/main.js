// Starts a page that was written with all that it shows.

import { byId } from "./dom.js";
import { bindKeys } from "./keys.js";
import { Page } from "./page.js";
import { Player } from "./player.js";
import { startTheme } from "./theme.js";

startTheme();
bindKeys(new Page(JSON.parse(byId("data").textContent), Player));
