// The choice of the instance that is shown, by hand or by following the one that moved.

import { byId, fill } from "./dom.js";
import { isEntry, PROBLEMS } from "./run.js";

// What makes an instance the one to look at, strongest first. The current one wins a tie.
const NEWS = [
  (note) => PROBLEMS.has(note.what) && note.what !== "failed",
  isEntry,
  (note) => note.what === "fire" && note.instance.outer,
  (note) => note.what === "fire",
];

/** The instance, among those that `isCandidate`, to which most has happened in these notes. */
export function moverIn(notes, current, isCandidate = () => true) {
  for (const isNews of NEWS) {
    const movers = notes.filter((note) => isNews(note) && isCandidate(note.instance)).map((note) => note.instance);
    if (movers.length > 0) return movers.includes(current) ? current : movers[0];
  }
  return current;
}

export class InstancePicker {
  /** A machine with no other inside it has neither control, and without a run there is nothing to follow. */
  constructor(instances, onPick) {
    Object.assign(this, { menu: byId("instance"), follow: byId("follow") });
    if (!this.menu) return;
    const title = ({ name, host, member, machine }) => {
      const note = host ? `in ${host.name}` : member && machine.name;
      return note ? `${name} (${note})` : name;
    };
    fill(this.menu, instances.map((instance) => new Option(title(instance), instance.id)));
    this.menu.addEventListener("change", () => {
      this.setFollowing(false);
      onPick(instances[this.menu.value]);
    });
  }

  isFollowing() {
    return Boolean(this.follow?.checked);
  }

  setFollowing(isOn) {
    if (this.follow) this.follow.checked = isOn;
  }

  show(instance) {
    if (this.menu) this.menu.value = instance.id;
  }

  shortcuts() {
    return { i: () => this.menu?.focus(), f: () => this.follow?.click() };
  }
}
