// The outlines of the machines, with their numbers turned into references.

import { element, showNumber } from "./dom.js";

class Machine {
  constructor(outline, id) {
    Object.assign(this, outline, { id, rows: new Map() });
    this.states.forEach((state, place) => {
      Object.assign(state, { id: place, machine: this, parent: this.states[state.parent] });
      for (const block of [state.any, state.rows]) {
        block.forEach((row, rank) => {
          this.rows.set(row.id, Object.assign(row, { owner: state, block, number: rank + 1 }));
        });
      }
    });
    this.result = this.values.find(({ group, name }) => group === "machine" && name === "result");
    this.firstLeaf = this.states.find((state) => this.states[state.id + 1]?.parent !== state);
  }
}

export class Spec {
  constructor({ clock, files, machines }) {
    Object.assign(this, { clock, files, machines: machines.map((outline, id) => new Machine(outline, id)) });
    for (const member of this.machines.flatMap((machine) => machine.members)) {
      member.machine = this.machines[member.machine];
    }
  }

  /** A time on the machines' clock. */
  showTime(time) {
    const perSecond = this.clock === "us" ? 1e6 : 1e3;
    return time < perSecond ? `${showNumber(time)} ${this.clock}` : `${showNumber(time / perSecond)} s`;
  }
}

/** The state and its ancestors, innermost first. */
export function upwards(state) {
  const path = [];
  for (let each = state; each; each = each.parent) path.push(each);
  return path;
}

/** Those of the states that have no child among them. */
export function leavesOf(states) {
  const parents = new Set(states.map((state) => state.parent));
  return states.filter((state) => state.parent && !parents.has(state));
}

export function showRow(row) {
  return [row.label && element("span.label", row.label, " "), element("code", row.text)];
}
