// Shows the active states, the variables and the statuses after a step, and marks what the step changed.

const GROUPS = [["status", "Statuses"], ["variable", "Variables"], ["machine", "Machine"]];
const NOT_IN_A_TRACE = "The variables of states, suspended states, and rows that were passed over.";

// Of an array or a struct with more lines than this, only the changed ones are shown until the reader asks for all.
const MOST_PART_LINES = 12;
const unfolded = new Set();

/** A field, or a few elements. Those that the step changed are marked. */
function showLine(moment, line, isChanged) {
  const [before, after] = [moment.before, moment.after].map((read) => read(line.cell).split("\t").filter(Boolean));
  const parts = after.length > 0 ? after : before.map(() => "0");
  const isNew = (text, place) => isChanged && (before[place] ? before[place] !== text : !/^(0|0\.0|\?)$/.test(text));
  const was = isChanged && before.length === 1 && element("span.muted", element("code", `${before[0]} → `));
  const shown = parts.map((text, place) => [place > 0 && " ", isNew(text, place) ? element("mark", text) : text]);
  return element(isChanged ? "div.value.part.changed" : "div.value.part",
    element("dt", element("code", line.name)),
    element("dd", was, element("code", shown)));
}

function showLines(run, moment, value, redraw) {
  const isChanged = ({ cell }) => moment.step > 0 && moment.before(cell) !== moment.after(cell);
  // A line that has gone was zeroed, unless the heading has changed too.
  const isZeroed = (line) => isChanged(line) && !isChanged(value) && moment.after(value.cell).includes(", zero ");
  const all = (run.linesOf.get(value.cell) ?? []).filter((line) => moment.after(line.cell) || isZeroed(line));
  const isLong = all.length > MOST_PART_LINES;
  const isFolded = isLong && !unfolded.has(value);
  const toggle = () => {
    if (!unfolded.delete(value)) unfolded.add(value);
    redraw();
  };
  const shown = isFolded ? all.filter(isChanged).slice(0, MOST_PART_LINES) : all;
  const label = isFolded ? `Show all ${counted(all.length, "line")}` : "Show only what changed";
  return [
    isLong && element("div.value.part", element("dt", button("link.muted", toggle, label)), element("dd")),
    ...shown.map((line) => showLine(moment, line, isChanged(line))),
  ];
}

function showValue(run, moment, value, redraw) {
  const absent = value.group === "status" ? "off" : "";
  const [before, after] = [moment.before, moment.after].map((read) => read(value.cell) || absent);
  if (!after || (before === "off" && after === "off")) return null;
  const isChanged = moment.step > 0 && before !== after;
  const owner = value.owner > 0 && element("span.muted", `${run.machine.states[value.owner].name}.`);
  const was = isChanged && before && element("span.muted", element("code", `${before} → `));
  const own = element(isChanged ? "div.value.changed" : "div.value",
    element("dt", element("code", owner, value.name)),
    element("dd", was, element("code", after)));
  return [own, ...showLines(run, moment, value, redraw)];
}

function showValues(run, moment, choose) {
  const chips = (states, tone) =>
    element("p.states", states.map((state) => button(`tag.${tone}`, () => choose(state), state.name)));
  const leaves = run.leaves(moment.after).filter((state) => state.parent);
  const suspended = run.machine.states.filter((state) => moment.after(state.id) === "suspended");
  const redraw = () => showValues(run, moment, choose);
  const nothing = run.kind === "trace" ? "None is known." : "Nothing.";
  const parts = [
    element("h3", "Active"),
    leaves.length > 0 ? chips(leaves, "good") : element("p.empty", nothing),
    suspended.length > 0 && [element("h3", "Suspended"), chips(suspended, "")],
  ];
  for (const [group, title] of GROUPS) {
    const members = run.values.filter((value) => value.group === group);
    const shown = members.map((value) => showValue(run, moment, value, redraw)).filter(Boolean);
    if (shown.length > 0) parts.push(element("h3", title), element("dl", shown));
    else if (group === "status" && members.length > 0) {
      parts.push(element("h3", title), element("p.empty", "None is on."));
    }
  }
  if (run.kind === "trace") parts.push(element("h3", "Not in a trace"), element("p.empty", NOT_IN_A_TRACE));
  const panel = byId("values");
  refill(panel, parts);
  const changed = panel.querySelector(".part.changed");
  if (changed) reveal(panel, changed);
}
