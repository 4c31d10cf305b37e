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
    fill(this.picker, machine.states.map((state) => {
      const indent = "\u00a0\u00a0".repeat(Math.min(state.depth, 12));
      const option = new Option(state.name, state.id);
      // The text is what typing finds, and the label is what is shown.
      option.label = indent + state.name + (state.kind === "state" ? "" : ` (${state.kind})`);
      return option;
    }));
    this.picker.addEventListener("change", () => choose(machine.states[this.picker.value]));
  }

  show(state, chosenRow, notes) {
    this.picker.value = state.id;
    const notesByRow = new Map();
    for (const note of notes) notesByRow.set(note.row, (notesByRow.get(note.row) ?? new Set()).add(note));
    let priority = 0;
    const item = (subject, content) => {
      const own = [...(notesByRow.get(subject) ?? [])];
      const marks = own.map((note) => note.what === "fire"
        ? element("span.mark.fired", `Fired. ${explainRow(note)}`)
        : element("span.mark", `Passed over: ${explainRow(note)}`));
      const kind = own.some((note) => note.what === "fire") ? "ranked.fired" : "ranked";
      const number = element("span.number", String(++priority));
      const node = button(kind, () => this.choose(subject), number, element("span", content), marks);
      node.setAttribute("aria-current", subject === chosenRow);
      return element("li", node);
    };
    const blocks = blocksOf(state).map(({ title, owner, rows, defers }) => [
      element("h3", title),
      element("ol", rows.map((row) => item(row, showRow(row))),
        defers.length > 0 && item(owner, element("code", `defer ${defers.join(", ")}`))),
    ]);
    refill(this.panel, blocks.length > 0 ? blocks : [element("p.empty", `No row applies to ${state.name}.`)]);
    const current = this.panel.querySelector('[aria-current="true"]');
    if (current) reveal(this.panel, current);
  }
}
