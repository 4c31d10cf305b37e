-- The page of a target's recording, held against `detent trace`.

local Viewer = dofile("tests/view/viewer.lua")
local shell = require("support.shell")

-- Goes through all steps, and spells what the page shows of each as the listing would.
local AS_LISTING = [=[Array.from({ length: $("#scrubber").max }, (_, step) => {
  $("#scrubber").value = step + 1;
  $("#scrubber").dispatchEvent(new Event("input"));
  const text = (node, selector) => node.querySelector(selector)?.textContent ?? "";
  const outcome = text($("#command"), ".tag");
  const command = text($("#command"), "code") + (outcome && ` -> ${outcome}`);
  if (command.startsWith("records lost")) return `!! ${command}`;
  const openings = { fire: "row ", assign: "", command: "", fault: "fault: ", statuses: "statuses: ", lost: "!! " };
  const lines = $$("#story .note").filter((note) => text(note, ".verb") !== "blocked").map((note) => {
    const [verb, whose] = [text(note, ".verb"), text(note, ".whose")];
    return "  ".repeat(1 + Number(note.style.getPropertyValue("--depth"))) + (whose && `[${whose}] `)
      + (openings[verb] ?? `${verb} `) + text(note, "code") + text(note, ".answer").replace("→", "->");
  });
  return [command, ...lines].join("\n");
})]=]

describe("the page of a trace", function()
  local browser, folder

  --- Opens the page of what a program of tests/trace records, and answers the dump's path.
  local function open(name, arguments)
    local stem = (name .. " " .. arguments):gsub(" ", "-")
    local dump = Viewer.file(stem .. ".dump", shell.must("%s/%s/host %s", folder, name, arguments))
    browser:open(Viewer.page(stem, ("tests/trace/%s.hsm"):format(name), dump))
    return dump
  end

  setup(function()
    folder = shell.scratch()
    for name, host in pairs({ pump = "host.c", yard = "yard_host.c" }) do
      local out = folder .. "/" .. name
      shell.must("%s build tests/trace/%s.hsm --trace -o %s", shell.DETENT, name, out)
      shell.must("cc -I%s %s/*.c tests/trace/%s -o %s/host", out, out, host, out)
    end
    browser = Viewer.start()
  end)

  teardown(function()
    browser:stop()
    shell.remove(folder)
  end)

  after_each(function()
    assert.same({}, browser:take_errors())
  end)

  for _, case in ipairs({
    { "pump", "plain newest 3000", "call alert\n      set rate = -inf\n      request restart idle -> queued\n" },
    { "pump", "plain newest 700", "call measure -> nan\n    send overflow -> queued\n" },
    { "pump", "crash newest 700", "!! the recording ends inside alert" },
    { "pump", "plain oldest 400", "apply jammed\n  statuses: jammed\n" },
    { "yard", "meddle", "[cranes[1]/lamps[1]] enter lit" },
  }) do
    it(("tells what 'detent trace' does: %s %s"):format(case[1], case[2]), function()
      local listing = shell.must("%s trace tests/trace/%s.hsm %s --all", shell.DETENT, case[1], open(case[1], case[2]))
      -- The page has the time, and the owner, label and cause of a row, in places of their own.
      listing = ("\n" .. listing):gsub("\n *~?%d+ms  ", "\n"):gsub("\n" .. (" "):rep(12), "\n")
      listing =
        listing:gsub('row [^:\n]*: "[^"]*": ', "row _: "):gsub("row [^:\n]*: ", "row "):gsub(", because [^\n]*", "")
      local told = table.concat(browser:value(AS_LISTING), "\n")
      assert.equal(listing, "\n" .. told .. "\n")
      assert.matches(case[3], told, 1, true)
    end)
  end

  it("opens on the hook in which the target died", function()
    open("pump", "crash callback 0")
    assert.matches("the recording ends inside alert", browser:text("#story .problem"))
    browser:photograph("crash")
  end)

  it("has members of members, the machines that they host, and their messages", function()
    open("yard", "plain")
    browser:go_to(4)
    browser:pick("#instance", "cranes[1] ")
    assert.same({ "lifting" }, browser:states_marked("active"))
    assert.matches("bonus 8", browser:text("#values"))
    assert.matches(
      "winch not running → winding lamps[0] dark lamps[1] dark → lit",
      browser:text("#values"),
      1,
      true
    )
    browser:photograph("trace-member")
    browser:pick("#instance", "cranes[1]/winch")
    assert.same({ "winding" }, browser:states_marked("active"))
    browser:press("m")
    local titles = browser:value('$$(".exchange.current").map((each) => each.title).join("; ")')
    assert.matches("cranes[1] → cranes[1]/lamps[1]: flash", titles, 1, true)
    browser:photograph("trace-sequence")
  end)

  it("is the same when it follows the recording as that grows", function()
    local bytes = shell.read(open("yard", "plain"))
    local whole, values, count = browser:value(AS_LISTING), browser:text("#values"), browser:text("#step-count")
    local growing = folder .. "/growing"
    local server <close> = Viewer.serve("tests/trace/yard.hsm", "--live", growing)
    browser:open(server.address)
    local file <close> = assert(io.open(growing, "wb"))
    for piece in bytes:gmatch("..?" .. (".?"):rep(99)) do
      assert(file:write(piece):flush())
      browser:next_frame()
    end
    browser:await(('$("#step-count").textContent === %q'):format(count))
    browser:press("f")
    assert.same(whole, browser:value(AS_LISTING))
    assert.equal(values, browser:text("#values"))
    assert.is_true(browser:value('$("#controls-panel").hidden'))
  end)
end)
