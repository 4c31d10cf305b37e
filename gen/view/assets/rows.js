// Lists a state's rows in the order of their priority, with what the current step says of each.

/** What a note about a row says of it. */
const explainRow = (note) => (note.what === "fire" ? `Cause: ${note.detail}` : note.detail);

function blocksOf(state) {
  const path = upwards(state);
  const any = path.map((owner) => ({ title: `Any block of ${owner.name}`, owner, rows: owner.any, defers: [] }));
  const own = path.map((owner) => {
    const title = owner === state ? "Own rows" : `Inherited from ${owner.name}`;
    return { title, owner, rows: owner.rows, defers: owner.defers };
  });
  return [...any.reverse(), ...own].filter((block) => block.rows.length + block.defers.length > 0);
}

class RowList {
  constructor(machine, choose) {
    this.choose = choose;
    this.panel = byId("rows");
    this.picker = byId("state");
    const title = ({ name, kind }) => (kind === "state" ? name : `${name} (${kind})`);
    fill(this.picker, machine.states.map((state) => new Option(title(state), state.id)));
    this.picker.addEventListener("change", () => choose(machine.states[this.picker.value]));
  }

  show(state, chosenRow, notes) {
    this.picker.value = state.id;
    const notesByRow = new Map();
    for (const note of notes) notesByRow.set(note.row, (notesByRow.get(note.row) ?? new Set()).add(note));
    const item = (subject, index, content) => {
      const own = [...(notesByRow.get(subject) ?? [])];
      const marks = own.map((note) => note.what === "fire"
        ? element("span.mark.fired", element("b", "Fired. "), explainRow(note))
        : element("span.mark", `Passed over: ${explainRow(note)}`));
      const kind = own.some((note) => note.what === "fire") ? "ranked.fired" : "ranked";
      const number = element("span.number", String(index + 1));
      const node = button(kind, () => this.choose(subject), number, element("span", content), marks);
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
