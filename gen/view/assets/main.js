// Starts the page, and keeps its panels on the same state, row and step.

const ZOOM_STEP = 1.3;

class Page {
  constructor(data) {
    this.machine = new Machine(data.machine);
    this.run = data.run && new Run(data.run, this.machine);
    const { width, height } = document.querySelector("#diagram svg").viewBox.baseVal;
    const { classList } = document.querySelector("main");
    classList.toggle("has-run", Boolean(this.run));
    classList.toggle("is-tall", height > 0.9 * width);
    this.choose = this.choose.bind(this);
    this.diagram = new Diagram(this.machine, this.choose);
    this.rows = new RowList(this.machine, this.choose);
    this.source = new SourceView(this.machine);
    this.showTitle();
    const { states } = this.machine;
    this.select(states.find((state, id) => states[id + 1]?.parent !== state));
    this.player = this.run && new Player(this.run, (moment) => this.showMoment(moment));
    this.player?.open();
  }

  showTitle() {
    const { name, states, rows } = this.machine;
    document.title = `${name} · Detent`;
    byId("title").textContent = name;
    const facts = [counted(states.length - 1, "state"), counted(rows.size, "row"), this.run?.path];
    byId("subtitle").textContent = facts.filter(Boolean).join(" · ");
  }

  showMoment(moment) {
    this.moment = moment;
    for (const condition of ["active", "suspended"]) {
      const states = this.machine.states.filter((state) => state.parent && moment.after(state.id) === condition);
      this.diagram.mark(condition, states);
    }
    this.diagram.mark("fired", moment.notes.filter((note) => note.what === "fire").map((note) => note.row));
    showStory(this.run, moment, this.choose);
    showValues(this.run, moment, this.choose);
    const leaves = this.run.leaves(moment.after);
    const leaf = leaves.includes(this.state) ? this.state : leaves[0] ?? this.state;
    const row = moment.fired?.row;
    this.select(row ? this.leafUnder(row.owner) : leaf, row);
    this.diagram.mark("selected", []);
    this.diagram.reveal(leaf);
  }

  /** The state whose list holds the rows that competed with one of `owner`'s in this step. */
  leafUnder(owner) {
    const leaves = [this.moment.before, this.moment.after].flatMap((read) => this.run.leaves(read));
    return leaves.find((leaf) => upwards(leaf).includes(owner)) ?? owner;
  }

  /** The user has picked a state or a row. A row that is in the list already leaves the list as it is. */
  choose(subject) {
    this.diagram.mark("selected", [subject]);
    if (subject.owner) {
      this.select(upwards(this.state).includes(subject.owner) ? this.state : subject.owner, subject);
    } else {
      this.select(subject);
      this.diagram.reveal(subject);
    }
  }

  select(state, row) {
    this.state = state;
    this.rows.show(state, row, this.moment?.notes ?? []);
    this.source.show((row ?? state).place);
  }
}

function setDark(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", isDark);
}

/** Whether the focused control has its own use for the key. */
function isForControl({ target, key }) {
  if (target.matches('input[type="range"]')) return /^(Arrow|Home|End)/.test(key);
  return target.matches("input, select") || (key === " " && target.matches("button"))
    || (target.id === "source" && /^(Home|End| )/.test(key));
}

function start() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setDark(prefersDark.matches);
  prefersDark.addEventListener("change", () => setDark(prefersDark.matches));

  const page = new Page(JSON.parse(byId("data").textContent));
  const { camera } = page.diagram;
  const shortcuts = {
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    0: () => camera.fit(),
    d: () => byId("diagram").focus(),
    s: () => byId("state").focus(),
    t: () => setDark(document.documentElement.dataset.theme !== "dark"),
    "?": () => byId("help").showModal(),
    ...page.player?.shortcuts(),
  };
  for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0", theme: "t", "show-help": "?" })) {
    byId(id).addEventListener("click", shortcuts[key]);
  }
  addEventListener("keydown", (event) => {
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (event.defaultPrevented || isBrowsers || byId("help").open) return;
    const shortcut = shortcuts[event.key] ?? shortcuts[event.key.toLowerCase()];
    if (event.key === "Escape") {
      // Left to itself, the browser would empty the search field without saying so.
      event.preventDefault();
      event.target.blur();
    } else if (shortcut && !isForControl(event)) {
      event.preventDefault();
      shortcut();
    }
  });
}

start();
