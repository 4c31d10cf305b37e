-- The parts of a machine's interface that `--minimal` leaves out and `--with` adds back. Each is a flag of `plan.uses`.

return { "snapshots", "names", "can", "feed", "tick_all", "variables" }
