// The messages of the whole run as a sequence diagram, with a lane for each instance that talks.

import { byId, element, fill, titled } from "./dom.js";
import { Strip } from "./strip.js";

// Where more instances talk than fit at this width, only those whose messages are in sight have lanes.
const STEADY_LANE_WIDTH = 72;
const NARROWEST_LANE = 50;
const WIDEST_LANE = 220;
const GUTTER = 48;
const OUTSIDE = { name: "outside", id: -1 };

export class Sequence {
  /** `onPick` is given a step and an instance. */
  constructor(run, onPick) {
    Object.assign(this, { run, onPick, panel: byId("sequence"), heading: element("div.lanes") });
    this.talkers = new Set();
    this.talksSeen = 0;
    this.strip = new Strip(this.panel, (first, end) => this.items(first, end), this.heading);
    byId("show-states").addEventListener("click", () => this.setOpen(false));
    byId("show-messages").addEventListener("click", () => this.setOpen(true));
    this.grow(run);
  }

  /** Takes in the steps that the run has gained, or another run. */
  grow(run) {
    if (run !== this.run) Object.assign(this, { run, talksSeen: 0, step: undefined });
    const { talks, instances, messagesBefore } = this.run;
    for (; this.talksSeen < talks.length; this.talksSeen++) {
      talks[this.talksSeen].forEach((id, at) => {
        if (at % 3 < 2) this.talkers.add(instances[id] ?? OUTSIDE);
      });
    }
    this.strip.resize(messagesBefore.at(-1));
    this.strip.draw();
  }

  setOpen(isOpen) {
    this.panel.hidden = !isOpen;
    for (const id of ["diagram", "zoom"]) byId(id).hidden = isOpen;
    byId("show-states").setAttribute("aria-pressed", !isOpen);
    byId("show-messages").setAttribute("aria-pressed", isOpen);
    this.show(this.step, this.instance);
  }

  toggle() {
    this.setOpen(this.panel.hidden);
  }

  /** Of a step with more messages than fit, it shows those around the instance's first. */
  show(step, instance) {
    Object.assign(this, { step, instance });
    if (this.panel.hidden || step === undefined) return;
    const { messagesBefore, talks, steps } = this.run;
    const own = talks[steps.talk[step]].findIndex((id, at) => at % 3 < 2 && id === instance.id);
    const first = messagesBefore[step];
    if (!this.isPicking) this.strip.reveal(first, Math.max(messagesBefore[step + 1] - 1, first));
    if (!this.isPicking && own >= 0) this.strip.reveal(first + Math.floor(own / 3));
    this.strip.draw();
  }

  items(first, end) {
    if (this.panel.hidden) return [];
    const messages = Array.from({ length: end - first }, (_, place) => this.run.message(first + place));
    const room = this.panel.clientWidth - GUTTER;
    const inSight = () => new Set(messages.flatMap(({ from, to }) => [from ?? OUTSIDE, to ?? OUTSIDE]));
    const lanes = [...(this.talkers.size * STEADY_LANE_WIDTH <= room ? this.talkers : inSight())];
    lanes.sort((a, b) => a.id - b.id);
    const width = Math.max(NARROWEST_LANE, Math.min(WIDEST_LANE, Math.floor(room / lanes.length)));
    for (const [name, pixels] of Object.entries({ lane: width, lanes: lanes.length * width, gutter: GUTTER })) {
      this.panel.style.setProperty(`--${name}`, `${pixels}px`);
    }
    const empty = element("p.empty", "No message passes in this run.");
    fill(this.heading, this.strip.length > 0 ? lanes.map((lane) => this.laneHeading(lane)) : [empty]);
    const middleOf = (instance) => GUTTER + (lanes.indexOf(instance ?? OUTSIDE) + 0.5) * width;
    return messages.map((message) => this.item(message, middleOf));
  }

  laneHeading(lane) {
    const parts = lane.name.split(/(?=[[/])/).map((part) => [part, element("wbr")]);
    const node = titled(element(lane === this.instance ? "span.lane.current" : "span.lane", parts));
    if (lane !== OUTSIDE) node.addEventListener("click", () => this.pick(this.step, lane));
    return node;
  }

  item({ step, isFirst, from, to, what, text, answer }, middleOf) {
    const [start, end] = [middleOf(from), middleOf(to)];
    const way = start === end ? "loop" : start < end ? "rightward" : "leftward";
    const words = answer ? `${text}, ${answer}` : text;
    const arrow = element(`span.arrow.${way}.${what}.${answer ?? ""}`, element("code", words));
    arrow.style.left = `${Math.min(start, end)}px`;
    arrow.style.width = `${Math.abs(end - start)}px`;
    const kind = `div.exchange.${step === this.step ? "current" : ""}.${isFirst ? "first" : ""}`;
    const item = element(kind, isFirst && element("span.number", String(this.run.numberOf(step))), arrow);
    item.title = `Step ${this.run.numberOf(step)}: ${(from ?? OUTSIDE).name} → ${(to ?? OUTSIDE).name}: ${words}`;
    item.setAttribute("role", "img");
    item.addEventListener("click", () => this.pick(step, what === "output" || what === "notice" ? from : to));
    return item;
  }

  /** What was clicked stays where it is. */
  pick(step, instance) {
    this.isPicking = true;
    this.onPick(step, instance);
    this.isPicking = false;
  }
}
