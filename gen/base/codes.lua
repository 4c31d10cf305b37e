-- Every diagnostic's name and stable code. A code is never renumbered or reused.
-- Codes that start with W are warnings.

---@type table<string, string>
return {
  -- Reading
  ["encoding"] = "E101",
  ["bad-character"] = "E102",
  ["unterminated"] = "E103",
  ["bad-literal"] = "E104",
  ["syntax"] = "E105",
  ["other-notation"] = "E106",
  ["too-large"] = "E107",
  ["missing-import"] = "E108",
  ["cycle"] = "E109",
  ["no-machine"] = "E110",
  ["bad-xml"] = "E111",
  ["bad-scxml"] = "E112",
  ["untranslatable"] = "E113",
  ["bad-diagram"] = "E114",

  -- Names
  ["unknown-name"] = "E201",
  ["duplicate"] = "E202",
  ["reserved-word"] = "E203",
  ["misplaced"] = "E204",
  ["c-name-clash"] = "E205",

  -- Types
  ["type-mismatch"] = "E301",
  ["needs-cast"] = "E302",
  ["bad-operands"] = "E303",
  ["argument-count"] = "E304",
  ["not-constant"] = "E305",
  ["not-assignable"] = "E306",
  ["out-of-range"] = "E307",
  ["division-by-zero"] = "E308",
  ["bad-range"] = "E309",
  ["function-acts"] = "E310",
  ["missing-return"] = "E311",

  -- States and rows
  ["no-states"] = "E401",
  ["bad-initial"] = "E402",
  ["bad-targets"] = "E403",
  ["bad-when"] = "E404",
  ["finish-without-work"] = "E405",
  ["iteration-without-repeat"] = "E406",
  ["bad-any-row"] = "E407",
  ["foreign-exposed-event"] = "E408",
  ["resume-leaf"] = "E409",
  ["push-in-parallel"] = "E410",
  ["hosting-mismatch"] = "E411",
  ["bad-continue"] = "E412",

  -- Scripts
  ["bad-command"] = "E501",
  ["expectation"] = "E502",
  ["broken-invariant"] = "E503",
  ["possible-fault"] = "E504",
  ["never-reached"] = "E505",

  -- Snapshots
  ["save-loses"] = "E601",
  ["save-refused"] = "E602",

  -- Warnings
  ["constant-wraps"] = "W001",
  ["passed-over"] = "W002",
  ["snapshot-clash"] = "W003",
  ["unreachable-state"] = "W004",
  ["dead-end"] = "W005",
  ["shadowed-row"] = "W006",
  ["constant-condition"] = "W007",
  ["always-cycle"] = "W008",
  ["unused-event"] = "W009",
  ["unused-variable"] = "W010",
  ["unused-status"] = "W011",
  ["unused-hook"] = "W012",
  ["reenters-every-tick"] = "W013",
  ["return-without-push"] = "W014",
  ["missing-discard"] = "W015",
  ["fraction-cut-off"] = "W016",
  ["unknown-warning"] = "W017",
  ["computed-in-f64"] = "W018",
  ["never-sleeps"] = "W019",
  ["unused-output"] = "W020",
  ["deadlock"] = "W021",
  ["foreign-code"] = "W022",
  ["loop-overrun"] = "W023",
  ["ambiguous-index"] = "W024",
  ["renamed"] = "W025",
  ["read-as-name"] = "W026",
}
