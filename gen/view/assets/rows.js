// Lists a state's rows in the order of their priority, with what the current step says of each.

import { button, byId, element, fill, refill, reveal } from "./dom.js";
import { leavesOf, showRow, upwards } from "./machine.js";
import { isEntry } from "./run.js";

// An owner may hear a thousand members in one step; the story has them all.
const MOST_MARKS_OF_A_ROW = 6;

/** What a note about a row says of it. */
export const explainRow = (note) => (note.what === "fire" ? `Cause: ${note.detail}` : note.detail);

function blocksOf(state) {
  const path = upwards(state);
  const any = path.map((owner) => ({ title: `Any block of ${owner.name}`, owner, rows: owner.any, defers: [] }));
  const own = path.map((owner) => {
    const title = owner === state ? "Own rows" : `Inherited from ${owner.name}`;
    return { title, owner, rows: owner.rows, defers: owner.defers };
  });
  return [...any.reverse(), ...own].filter((block) => block.rows.length + block.defers.length > 0);
}

const competesIn = (row, scan) => row.scans.includes(scan) || (scan.startsWith("on ") && row.scans.includes("on *"));

/** Adds the rows that a scan did not reach: those that come after one of its winners from every leaf that has them. */
function addUntried(untried, scan, winners, active) {
  const [beaten, reached] = [new Map(), new Set()];
  for (const leaf of leavesOf([...active])) {
    let winner;
    for (const row of blocksOf(leaf).flatMap((block) => block.rows)) {
      if (!winner) reached.add(row);
      else if (competesIn(row, scan)) beaten.set(row, beaten.get(row) ?? winner);
      if (winners.includes(row)) winner ??= row;
    }
  }
  for (const [row, winner] of beaten) {
    if (!reached.has(row) && !untried.has(row)) untried.set(row, winner);
  }
}

/** For each row that lost on priority in a step, the row that fired first. The winners of a scan are told together. */
function untriedRows(notes, activeBefore) {
  const [untried, active] = [new Map(), new Set(activeBefore)];
  let winners = [];
  notes.forEach((note, place) => {
    if (isEntry(note)) active.add(note.state);
    else if (note.state) active.delete(note.state);
    if (!note.scan) return;
    winners.push(note.row);
    if (notes[place + 1]?.scan === note.scan) return;
    addUntried(untried, note.scan, winners, active);
    winners = [];
  });
  return untried;
}

function explainLoss(row, winner) {
  const { owner, block, number } = winner;
  const where = block === row.block ? "" : ` of ${block === owner.any ? "the any block of " : ""}${owner.name}`;
  return `Not tried: row ${number}${where} fired first`;
}

export class RowList {
  constructor(choose) {
    Object.assign(this, { choose, panel: byId("rows"), picker: byId("state") });
    this.picker.addEventListener("change", () => choose(this.machine.states[this.picker.value]));
  }

  /** `notes` are those of one instance, and `activeBefore` its states before them. */
  show(state, chosenRow, notes, activeBefore) {
    if (state.machine !== this.machine) {
      this.machine = state.machine;
      const title = ({ name, kind }) => (kind === "state" ? name : `${name} (${kind})`);
      fill(this.picker, this.machine.states.map((each) => new Option(title(each), each.id)));
    }
    this.picker.value = state.id;
    const untried = untriedRows(notes, activeBefore);
    const notesByRow = new Map();
    for (const note of notes.filter((each) => each.row)) {
      notesByRow.set(note.row, (notesByRow.get(note.row) ?? new Map()).set(note.what + note.detail, note));
    }
    const item = (subject, index, content) => {
      const own = [...(notesByRow.get(subject)?.values() ?? [])];
      const fired = own.find((note) => note.what === "fire");
      const told = own.filter((note, place) => place < MOST_MARKS_OF_A_ROW || note === fired);
      const marks = told.map((note) => note.what === "fire"
        ? element("span.mark.fired", element("b", "Fired. "), explainRow(note))
        : element("span.mark", `Passed over: ${explainRow(note)}`));
      const loss = !fired && untried.has(subject) && element("span.mark", explainLoss(subject, untried.get(subject)));
      const parts = [element("span.number", String(index + 1)), element("span", content), ...marks, loss];
      const node = button(fired ? "ranked.fired" : "ranked", () => this.choose(subject), parts);
      node.setAttribute("aria-current", subject === chosenRow);
      return element("li", node);
    };
    const blocks = blocksOf(state).map(({ title, owner, rows, defers }) => [
      element("h3", title),
      element("ol", rows.map((row, index) => item(row, index, showRow(row))),
        defers.length > 0 && item(owner, rows.length, element("code", `defer ${defers.join(", ")}`))),
    ]);
    refill(this.panel, blocks.length > 0 ? blocks : [element("p.empty", `No row applies to ${state.name}.`)]);
    const current = this.panel.querySelector('[aria-current="true"]');
    if (current) reveal(this.panel, current);
  }
}
