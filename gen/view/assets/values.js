// Shows the active states, the variables and the statuses after a step, and marks what the step changed.

const GROUPS = [["status", "Statuses"], ["variable", "Variables"], ["machine", "Machine"]];
const NOT_IN_A_TRACE = "The variables of states, suspended states, and rows that were passed over.";

function showValue(run, moment, value) {
  const absent = value.group === "status" ? "off" : "";
  const [before, after] = [moment.before, moment.after].map((read) => read(value.cell) || absent);
  if (!after || (before === "off" && after === "off")) return null;
  const isChanged = moment.step > 0 && before !== after;
  const owner = value.owner > 0 && element("span.muted", `${run.machine.states[value.owner].name}.`);
  const was = isChanged && before && element("span.muted", element("code", `${before} → `));
  return element(isChanged ? "div.value.changed" : "div.value",
    element("dt", element("code", owner, value.name)),
    element("dd", was, element("code", after)));
}

function showValues(run, moment, choose) {
  const chips = (states, tone) =>
    element("p.states", states.map((state) => button(`tag.${tone}`, () => choose(state), state.name)));
  const leaves = run.leaves(moment.after).filter((state) => state.parent);
  const suspended = run.machine.states.filter((state) => moment.after(state.id) === "suspended");
  const nothing = run.kind === "trace" ? "None is known." : "Nothing.";
  const parts = [
    element("h3", "Active"),
    leaves.length > 0 ? chips(leaves, "good") : element("p.empty", nothing),
    suspended.length > 0 && [element("h3", "Suspended"), chips(suspended, "")],
  ];
  for (const [group, title] of GROUPS) {
    const shown = run.values.map((value) => value.group === group && showValue(run, moment, value)).filter(Boolean);
    if (shown.length > 0) parts.push(element("h3", title), element("dl", shown));
    else if (group === "status" && run.values.some((value) => value.group === group)) {
      parts.push(element("h3", title), element("p.empty", "None is on."));
    }
  }
  if (run.kind === "trace") parts.push(element("h3", "Not in a trace"), element("p.empty", NOT_IN_A_TRACE));
  refill(byId("values"), parts);
}
