// The machine's outline, with its numbers turned into references.

class Machine {
  constructor(outline) {
    Object.assign(this, outline);
    this.rows = new Map();
    this.states.forEach((state, id) => {
      state.id = id;
      state.parent = this.states[state.parent];
      for (const row of [...state.any, ...state.rows]) {
        row.owner = state;
        this.rows.set(row.id, row);
      }
    });
  }

  /** A time on the machine's clock. */
  showTime(time) {
    const perSecond = this.clock === "us" ? 1e6 : 1e3;
    return time < perSecond ? `${showNumber(time)} ${this.clock}` : `${showNumber(time / perSecond)} s`;
  }
}

/** The state and its ancestors, innermost first. */
function upwards(state) {
  const path = [];
  for (let each = state; each; each = each.parent) path.push(each);
  return path;
}

function showRow(row) {
  return [row.label && element("span.label", row.label, " "), element("code", row.text)];
}
