// Shows the active states, the variables and the statuses after a step, and marks what the step changed.

import { button, byId, clamp, counted, element, fill, reveal, showNumber, titled, update } from "./dom.js";

const GROUPS = [["status", "Statuses"], ["variable", "Variables"], ["param", "Params"], ["machine", "Machine"]];
const NOT_IN_A_TRACE = "Suspended states, rows that were passed over, and states' variables between checkpoints.";

// Of an array or a struct with more lines than this, only the changed ones are shown until the reader asks for all.
const MOST_PART_LINES = 12;
const MOST_INSTANCES = 8;
const unfolded = new Set();
/** Shows the last moment again. A button may outlast the moment for which it was made. */
let redraw;

/** A field, or a few elements. Those that the step changed are marked. */
function showLine(moment, line, isChanged) {
  const partsIn = (cells) => cells.text(line.cell).split("\t").filter(Boolean);
  const [before, after] = [moment.before, moment.after].map(partsIn);
  const parts = after.length > 0 ? after : before.map(() => "0");
  const isNew = (text, place) => isChanged && (before[place] ? before[place] !== text : !/^(0|0\.0|\?)$/.test(text));
  const was = isChanged && before.length === 1 && element("span.muted", element("code", `${before[0]} → `));
  const shown = parts.map((text, place) => [place > 0 && " ", isNew(text, place) ? element("mark", text) : text]);
  return element(isChanged ? "div.value.part.changed" : "div.value.part",
    element("dt", element("code", line.name)),
    element("dd", was, element("code", shown)));
}

function showLines(run, moment, heading) {
  const isChanged = ({ cell }) => moment.step > 0 && moment.before.text(cell) !== moment.after.text(cell);
  // A line that has gone was zeroed, unless the heading has changed too.
  const isZeroed = (line) =>
    isChanged(line) && !isChanged({ cell: heading }) && moment.after.text(heading).includes(", zero ");
  const all = (run.linesOf.get(heading) ?? []).filter((line) => moment.after.text(line.cell) || isZeroed(line));
  const isLong = all.length > MOST_PART_LINES;
  const isFolded = isLong && !unfolded.has(heading);
  const toggle = () => {
    if (!unfolded.delete(heading)) unfolded.add(heading);
    redraw();
  };
  const shown = isFolded ? all.filter(isChanged).slice(0, MOST_PART_LINES) : all;
  const label = isFolded ? `Show all ${counted(all.length, "line")}` : "Show only what changed";
  return [
    isLong && element("div.value.part", element("dt", button("link.muted", toggle, label)), element("dd")),
    ...shown.map((line) => showLine(moment, line, isChanged(line))),
  ];
}

function showValue(run, moment, instance, value) {
  const absent = value.group === "status" ? "off" : "";
  const cell = instance.base + value.offset;
  const [before, after] = [moment.before, moment.after].map((cells) => cells.text(cell) || absent);
  if (!after || (before === "off" && after === "off")) return null;
  const isChanged = moment.step > 0 && before !== after;
  const owner = value.owner > 0 && element("span.muted", `${instance.machine.states[value.owner].name}.`);
  const own = showPair(element("code", owner, value.name), isChanged && before, after, isChanged);
  return element("dl", own, showLines(run, moment, cell));
}

function showPair(name, before, after, isChanged) {
  const was = before && element("span.muted", element("code", `${before} → `));
  return element(isChanged ? "div.value.changed" : "div.value",
    element("dt", name),
    element("dd", was, element("code", after)));
}

/** Where an instance is: its leaves, or else how it ended. */
function position(cells, instance) {
  const result = cells.result(instance);
  const leaves = cells.leaves(instance).map((state) => state.name).join(", ");
  return result === "faulted" ? result : leaves || (result === "unknown" ? result : "not running");
}

/** The instances of a member or a hosted machine. Of many, it counts where they are, and lists some that moved. */
function showInner(moment, instances, choose) {
  const places = instances.map((instance) => {
    const [before, after] = [moment.before, moment.after].map((cells) => position(cells, instance));
    return { instance, before, after, isChanged: moment.step > 0 && before !== after };
  });
  const { member } = instances[0];
  const isMany = member?.count > MOST_INSTANCES;
  const counts = new Map();
  for (const { after } of isMany ? places : []) counts.set(after, (counts.get(after) ?? 0) + 1);
  const tally = [...counts].map(([place, count]) => `${showNumber(count)} ${place}`).join("; ");
  const listed = isMany ? places.filter((place) => place.isChanged).slice(0, MOST_INSTANCES) : places;
  return [
    isMany && element("dl", showPair(element("code", member.name), "", tally)),
    ...listed.map(({ instance, before, after, isChanged }) => {
      const name = button("link", () => choose(null, instance), element("code", instance.name.split("/").at(-1)));
      return element("dl.inner", showPair(name, isChanged && before, after, isChanged));
    }),
  ];
}

/** If scrolling cannot show all that has changed, that goes to the top. */
function revealChanges(panel) {
  const changed = [...panel.querySelectorAll(".changed")];
  if (changed.length === 0) return;
  const [top, bottom] = [changed[0].offsetTop, changed.at(-1).offsetTop + changed.at(-1).offsetHeight];
  if (bottom - top <= panel.clientHeight) {
    panel.scrollTop = clamp(panel.scrollTop, bottom - panel.clientHeight, top);
  } else {
    panel.classList.add("changes-first");
    panel.scrollTop = 0;
    reveal(panel, panel.querySelector("dl:not(.inner) .changed") ?? changed[0]);
  }
}

/** With `isSteady` it neither scrolls nor reorders, as for values that change many times a second. */
export function showValues(run, moment, instance, choose, isSteady) {
  const chips = (states, tone) =>
    element("p.states", states.map((state) => titled(button(`tag.${tone}`, () => choose(state), state.name))));
  const leaves = moment.after.leaves(instance);
  const suspended = moment.after.states(instance, "suspended");
  redraw = () => showValues(run, moment, instance, choose, isSteady);
  const nothing = position(moment.after, instance) === "unknown" ? "None is known." : "Nothing.";
  const parts = [
    element("h3", "Active"),
    leaves.length > 0 ? chips(leaves, "good") : element("p.empty", nothing),
    suspended.length > 0 && [element("h3", "Suspended"), chips(suspended, "")],
  ];
  for (const [group, title] of GROUPS) {
    const values = instance.machine.values.filter((value) => value.group === group);
    const shown = values.map((value) => showValue(run, moment, instance, value)).filter(Boolean);
    if (shown.length > 0) parts.push(element("h3", title), shown);
    else if (group === "status" && values.length > 0) {
      parts.push(element("h3", title), element("p.empty", "None is on."));
    }
  }
  const holders = new Map();
  for (const inner of instance.inner) {
    const holder = inner.member ?? inner.host;
    if (!holders.has(holder)) holders.set(holder, []);
    holders.get(holder).push(inner);
  }
  if (holders.size > 0) parts.push(element("h3", "Inside"));
  for (const all of holders.values()) parts.push(showInner(moment, all, choose));
  if (run.kind === "trace") parts.push(element("h3", "Not in a trace"), element("p.empty", NOT_IN_A_TRACE));
  titled(fill(byId("values-of"), [run.instances.length > 1 && instance.name]));
  update(byId("values"), parts);
  byId("values").classList.remove("changes-first");
  if (!isSteady) revealChanges(byId("values"));
}
