// Keeps the panels on the same instance, state, row and step.

import { Diagram } from "./diagram.js";
import { byId, counted, titled } from "./dom.js";
import { Spec, upwards } from "./machine.js";
import { InstancePicker, moverIn } from "./picker.js";
import { RowList } from "./rows.js";
import { isEntry, Run } from "./run.js";
import { Sequence } from "./sequence.js";
import { SourceView } from "./source.js";
import { showStory } from "./story.js";
import { showValues } from "./values.js";

export class Page {
  constructor({ spec, origin, batch }, KindOfPlayer) {
    this.spec = new Spec(spec);
    this.run = origin && new Run(this.spec, origin);
    this.run?.append(batch);
    // Without a run, each machine stands for its instances.
    const standIn = (machine) => ({ machine, id: machine.id, name: machine.name });
    this.instances = this.run?.instances ?? this.spec.machines.map(standIn);
    this.choose = this.choose.bind(this);
    this.diagram = new Diagram(this.spec, this.choose, (member) => this.chooseMember(member));
    const { classList } = document.querySelector("main");
    classList.toggle("has-run", Boolean(this.run));
    classList.toggle("is-tall", this.diagram.isTall && !byId("sequence"));
    this.rows = new RowList(this.choose);
    this.source = new SourceView(this.spec.files);
    this.picker = new InstancePicker(this.instances, (instance) => this.chooseInstance(instance));
    this.showTitle();
    this.chooseInstance(this.instances[0]);
    if (!this.run) return;
    this.sequence = byId("sequence") && new Sequence(this.run, (step, instance) => {
      this.player.jumpTo(step);
      this.chooseInstance(instance);
    });
    byId("follow")?.addEventListener("change", () => this.moment && this.showMoment(this.moment));
    this.player = new KindOfPlayer(this.run, this);
    this.player.open();
  }

  /** Shows another run of the same instances, or the steps that this one has gained. */
  showRun(run) {
    this.run = run;
    for (const panel of [this.player, this.sequence]) panel?.grow(run);
  }

  showTitle() {
    const { name, states, rows, members } = this.spec.machines[0];
    document.title = `${name} · Detent`;
    byId("title").textContent = name;
    const owned = members.length > 0 && counted(members.length, "member");
    const facts = [counted(states.length - 1, "state"), counted(rows.size, "row"), owned, this.run?.path];
    byId("subtitle").textContent = facts.filter(Boolean).join(" · ");
    for (const id of ["title", "subtitle"]) titled(byId(id));
  }

  showMoment(moment) {
    this.moment = moment;
    let { instance } = this;
    if (this.picker.isFollowing()) {
      while (instance.outer && !moment.after.result(instance)) instance = instance.outer;
      instance = moverIn(moment.notes, instance);
    }
    this.setInstance(instance);
    showStory(this.run, moment, this.instance, this.choose);
  }

  setInstance(instance) {
    const isNew = instance !== this.instance;
    this.instance = instance;
    this.picker.show(instance);
    this.diagram.show(instance.machine);
    this.diagram.mark("selected", []);
    if (this.state?.machine !== instance.machine) this.state = this.leaf = instance.machine.firstLeaf;
    if (this.moment) this.showInstance();
    else {
      this.select(this.state);
      this.diagram.reveal(this.state);
    }
    if (isNew && this.player?.query().feature === "instance") this.player.filter();
  }

  showInstance() {
    const { moment, instance, diagram } = this;
    const notes = moment.notes.filter((note) => note.instance === instance);
    const fired = notes.filter((note) => note.what === "fire").map((note) => note.row);
    const moved = moment.notes.filter((note) => note.what === "fire" && note.instance.outer === instance);
    diagram.mark("fired", [...fired, ...new Set(moved.map((note) => note.instance.member))]);
    this.showStanding();
    this.sequence?.show(moment.step, instance);
    this.leaf = this.leafToWatch(notes, fired[0]);
    this.select(fired[0] ? this.leafUnder(fired[0].owner) : this.leaf, fired[0]);
    diagram.reveal(this.leaf, fired[0]);
  }

  /** While a program is followed, `now` may be later than the moment whose story is told. */
  showStanding() {
    const { instance, now } = this;
    const moment = now ?? this.moment;
    for (const condition of ["active", "suspended"]) {
      this.diagram.mark(condition, moment.after.states(instance, condition));
    }
    showValues(this.run, moment, instance, this.choose, Boolean(now));
  }

  /** The leaf that the step entered, else one whose row fired, else the one that was watched before. */
  leafToWatch(notes, row) {
    const leaves = this.moment.after.leaves(this.instance);
    const entered = notes.find((note) => isEntry(note) && leaves.includes(note.state))?.state;
    const concerned = leaves.filter((leaf) => !row || upwards(leaf).includes(row.owner));
    return entered ?? (concerned.includes(this.leaf) ? this.leaf : (concerned[0] ?? leaves[0] ?? this.leaf));
  }

  /** The state whose list holds the rows that competed with one of `owner`'s in this step. */
  leafUnder(owner) {
    const leaves = [this.moment.before, this.moment.after].flatMap((cells) => cells.leaves(this.instance));
    return leaves.find((leaf) => upwards(leaf).includes(owner)) ?? owner;
  }

  chooseInstance(instance) {
    this.setInstance(instance);
    if (this.moment) showStory(this.run, this.moment, instance, this.choose, true);
    this.onInstance?.(instance);
  }

  /** Shows the instance of a member that moved, or its first. */
  chooseMember(member) {
    const isOfMember = (each) => each.member === member && each.outer === this.instance;
    const first = this.run ? this.instance.inner.find(isOfMember) : this.instances[member.machine.id];
    if (first) this.chooseInstance(moverIn(this.moment?.notes ?? [], first, isOfMember));
  }

  /** The user has picked an instance, a state or a row. A row that is in the list already leaves the list as it is. */
  choose(subject, instance = this.instance) {
    if (instance !== this.instance) this.chooseInstance(instance);
    if (!subject) return;
    this.diagram.mark("selected", [subject]);
    if (subject.owner) {
      this.select(upwards(this.state).includes(subject.owner) ? this.state : subject.owner, subject);
    } else {
      this.select(subject);
      this.diagram.reveal(subject);
    }
    this.leaf = subject.owner ? this.leaf : subject;
  }

  select(state, row) {
    const { moment, instance } = this;
    const notes = moment?.notes.filter((note) => note.instance === instance) ?? [];
    this.state = state;
    this.rows.show(state, row, notes, moment?.before.states(instance, "active") ?? []);
    this.source.show((row ?? state).place);
  }
}
