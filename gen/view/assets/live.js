// Starts a page that follows a running program, and talks to the `detent view` that serves it.

import { Controls } from "./controls.js";
import { byId, fill, titled } from "./dom.js";
import { Follower } from "./follower.js";
import { bindKeys } from "./keys.js";
import { Page } from "./page.js";
import { Stretches } from "./stretches.js";
import { startTheme } from "./theme.js";

const ENDED = "detent view has ended";

const query = (fields) => `?${new URLSearchParams(Object.entries(fields).filter(([, text]) => text !== undefined))}`;

/** Each line of a response, as JSON. No more is read until one has been dealt with. */
async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(() => ({ done: true }));
  let rest = "";
  for (let piece = await read(); !piece.done; piece = await read()) {
    const lines = piece.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

/** The tone and the words of the badge that says whether the program is there. */
function presenceOf({ absence, instances, instance }, isBehind) {
  const own = instances.find((each) => each.name === instance);
  const name = instance ? `'${instance}'` : "The program";
  if (absence) return [own ? "problem" : "fired", absence[0].toUpperCase() + absence.slice(1)];
  if (!own) return ["fired", instance ? `Waiting for ${name}` : "Waiting for a checkpoint"];
  if (own.is_gone) return ["problem", `${name} has gone`];
  if (own.problem) return ["problem", `${name} ${own.problem}; start detent view again with its spec`];
  return isBehind ? ["fired", "Catching up"] : ["good", "Live"];
}

class Live {
  constructor(data) {
    this.page = new Page(data, Follower);
    this.stretches = new Stretches(this.page.run);
    this.controls = new Controls(data.live.controls, (line) => this.post(line));
    this.controls.showInstance(this.page.instance);
    this.page.onInstance = (instance) => {
      this.controls.showInstance(instance);
      this.page.player.drawSoon();
    };
    // Another instance may be of another machine, so it gets a page of its own.
    byId("channel").addEventListener("change", () => location.assign(query({ instance: byId("channel").value })));
    bindKeys(this.page);
  }

  async listen(machine) {
    const instance = new URLSearchParams(location.search).get("instance") ?? undefined;
    const response = await fetch(`news${query({ machine, instance })}`).catch(() => null);
    if (response?.ok) for await (const news of jsonLines(response)) this.hear(news);
    const absence = response && !response.ok ? (await response.text()).trim() : ENDED;
    this.controls.showStatus({ objection: absence });
    this.showPresence("problem", absence);
  }

  hear({ status, batch, opens_stretch: opensStretch, params, is_behind: isBehind }) {
    if (status) this.showStatus(status);
    if (params) this.controls.showParams(params);
    if (batch) {
      this.stretches.add(batch, opensStretch);
      this.page.player.hear(this.stretches.longer);
    }
    this.behindSince = isBehind ? (this.behindSince ?? performance.now()) : undefined;
    this.showPresence(...presenceOf(this.status, performance.now() - this.behindSince > 200));
  }

  showStatus(status) {
    const { instances, instance } = status;
    this.status = status;
    if (status.is_of_other_machine) location.replace(query({ instance }));
    this.controls.showStatus(status);
    const menu = byId("channel");
    const title = ({ name, is_gone: isGone }) => (name || "without a name") + (isGone ? " (gone)" : "");
    fill(menu, instances.map((each) => new Option(title(each), each.name)));
    menu.value = instance;
    menu.hidden = instances.every((each) => each.name === instance);
  }

  showPresence(tone, text) {
    const badge = byId("presence");
    if (badge.textContent !== text) titled(Object.assign(badge, { className: `tag ${tone}`, textContent: text }));
  }

  async post(line) {
    try {
      const { instance } = this.status;
      const response = await fetch(`command${query({ instance })}`, { method: "POST", body: line });
      return response.ok ? await response.json() : { problem: (await response.text()).trim() };
    } catch {
      return { problem: ENDED };
    }
  }
}

startTheme();
const written = JSON.parse(byId("data").textContent);
new Live(written).listen(written.live.machine);
