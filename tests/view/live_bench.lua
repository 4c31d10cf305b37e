-- Measures how the page of `detent view --live` follows specs/hopper: how soon it shows a call, and what an hour of
-- the game, played as fast as the page takes it, does to the memory of the server and of the page. It needs Linux.
-- With the argument `latency` it leaves out the hour.

local Viewer = dofile("tests/view/viewer.lua")
local await = require("support.await")
local background = require("support.background")
local shell = require("support.shell")
local uv = require("luv")

local SPEC, GAME = "specs/hopper/hopper.hsm", Viewer.FOLDER .. "/../hopper/hopper"
local MINUTE, SAMPLES = 60 * 60, 200
local HOUR = 60 * MINUTE

-- Notes when each frame has been drawn, and its last step.
local NOTE_FRAMES = [[void new MutationObserver(() => {
  const step = Number($("#step-number").value);
  setTimeout(() => (window.drawn ??= []).push([step, Date.now()]));
}).observe($("#step-count"), { childList: true })]]

-- From a change of a field until the frame that shows the game's new value has been drawn.
local ROUND_TRIP = [[new Promise((done) => {
  const [input, began] = [$('.param[data-name="pace"] input'), performance.now()];
  const isShown = () => $$("#values dd > code").some((code) => code.textContent === input.value);
  const observer = new MutationObserver(() => {
    if (!isShown()) return;
    observer.disconnect();
    setTimeout(() => done(performance.now() - began));
  });
  observer.observe($("#values"), { childList: true });
  input.value = "%.3f".replace(/(\.\d+?)0+$/, "$1");
  input.dispatchEvent(new Event("change"));
})]]

local function resident(process)
  return shell.read(("/proc/%d/status"):format(process.pid)):match("VmRSS:%s*(%d+)") / 1024
end

local function processor_seconds(process)
  local fields = {}
  for field in shell.read(("/proc/%d/stat"):format(process.pid)):match(".*%) (.*)"):gmatch("%S+") do
    fields[#fields + 1] = field
  end
  return (fields[12] + fields[13]) / 100
end

local function heap(browser)
  browser:call("HeapProfiler.collectGarbage")
  return browser:call("Runtime.getHeapUsage").usedSize / 2 ^ 20
end

local function steps_shown(browser)
  return browser:value('Number($("#step-number").max)')
end

local function report(what, times)
  table.sort(times)
  local form = "%s: median %.0f ms, 95%% within %.0f ms, at most %.0f ms"
  print(form:format(what, times[#times // 2], times[#times * 95 // 100], times[#times]))
end

local function record(ticks)
  local game <close> = background(GAME, "--port", "0", "--fast", "--frames", tostring(ticks))
  local socket, pieces = uv.new_tcp(), {}
  socket:connect("127.0.0.1", tonumber(game:await("port (%d+)%.")), function()
    socket:read_start(function(_, bytes)
      pieces[#pieces + 1] = bytes
      return bytes or socket:close()
    end)
  end)
  await(function()
    return socket:is_closing()
  end)
  return table.concat(pieces)
end

-- This program plays a minute of the game on a port, so that it knows when each call was sent.
local function measure_latency(browser)
  local bytes, listener, client, sent, from = record(MINUTE), uv.new_tcp(), nil, {}, 1
  listener:bind("127.0.0.1", 0)
  listener:listen(1, function()
    client = uv.new_tcp()
    listener:accept(client)
    client:nodelay(true)
  end)
  local server <close> = Viewer.serve(SPEC, "--live", "tcp:" .. listener:getsockname().port)
  browser:open(server.address)
  browser:call("Network.disable")
  browser:value(NOTE_FRAMES)
  await(function()
    return client
  end)
  local spent = processor_seconds(server)
  for after in bytes:gmatch("\x8F[\0-\127][\0-\127][\0-\127][\0-\127]()") do
    local seconds, microseconds = uv.gettimeofday()
    assert(client:try_write(bytes:sub(from, after - 1)))
    sent[#sent + 1], from = seconds * 1000 + microseconds / 1000, after
    uv.sleep(16)
  end
  local share = (processor_seconds(server) - spent) * 1e5 / (sent[#sent] - sent[1])
  browser:await(("window.drawn.at(-1)[0] >= %d"):format(#sent))
  local times, joining = {}, steps_shown(browser) - #sent
  for _, frame in ipairs(browser:value("window.drawn")) do
    for call = #times + 1, frame[1] - joining do
      times[call] = frame[2] - sent[call]
    end
  end
  report("from a call to the screen", times)
  print(("the server meanwhile takes %.0f%% of a core"):format(share))
end

local function measure_round_trip(browser)
  local game <close> = background(GAME, "--port", "0")
  local server <close> = Viewer.serve(SPEC, "--live", "tcp:" .. game:await("port (%d+)%."))
  browser:open(server.address)
  browser:await('$("#step-number").max > 60')
  local times = {}
  for sample = 1, SAMPLES do
    uv.sleep(sample * 7 % 50)
    times[sample] = browser:value(ROUND_TRIP, 10 + sample / 8)
  end
  report("from a field to the game, and back to the screen", times)
end

-- The game's bytes come through a file, which is written only a little ahead of the page, so that it skips nothing.
local function measure_hour(browser)
  local path = Viewer.FOLDER .. "/hour.link"
  local bytes, file <close> = record(HOUR), assert(io.open(path, "wb"))
  local server <close> = Viewer.serve(SPEC, "--live", path)
  browser:open(server.address)
  -- A second page never reads.
  local stalled, port, token = uv.new_tcp(), server.address:match(":(%d+)(/.*)")
  local machine = browser:value('JSON.parse($("#data").textContent).live.machine')
  stalled:connect("127.0.0.1", tonumber(port), function()
    stalled:write(("GET %snews?machine=%d HTTP/1.1\r\nHost: 127.0.0.1:%s\r\n\r\n"):format(token, machine, port))
  end)
  local began, pieces = uv.hrtime(), 180
  print("minute   steps   server MB   page MB")
  for piece = 1, pieces do
    assert(file:write(bytes:sub(#bytes * (piece - 1) // pieces + 1, #bytes * piece // pieces)):flush())
    uv.run("nowait")
    browser:await(('$("#step-number").max > %d'):format(HOUR * (piece - 2) // pieces))
    if piece % 30 == 0 then
      print(("%6d %7d %11.0f %9.0f"):format(piece // 3, steps_shown(browser), resident(server), heap(browser)))
    end
  end
  browser:await(('$("#step-number").max >= %d'):format(HOUR))
  local form = "the hour took %.0f s, of which the server worked %.0f s; it is %.1f MB of recording"
  print(form:format((uv.hrtime() - began) / 1e9, processor_seconds(server), #bytes / 2 ^ 20))
  assert(browser:value('$("#verdict").hidden'), "records were lost")
  stalled:close()
  os.remove(path)
end

local browser = Viewer.start(1200)
measure_latency(browser)
measure_round_trip(browser)
if arg[1] ~= "latency" then
  measure_hour(browser)
end
browser:stop()
os.exit(0)
