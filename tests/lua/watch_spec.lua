-- Watching a running program: decoding as bytes arrive, `trace --follow` on each kind of source, and the live server.

local await = require("support.await")
local background = require("support.background")
local compile = require("support.compile")
local dkjson = require("dkjson")
local frames = require("recording.frames")
local has = require("support.has")
local new_gallery = require("pipeline.live.gallery")
local new_listing = require("pipeline.live.listing")
local numbering = require("model.numbering")
local recording = require("recording")
local shell = require("support.shell")
local uv = require("luv")
local write_lines = require("recording.lines").write

local SPEC = "tests/link/rig.hsm"
local rig = compile.must(shell.read(SPEC), { stop_after = "check" }).program.main
local FINGERPRINT = tostring(numbering.fingerprint(rig))

local folder, plain, busy, overflowed

setup(function()
  folder = shell.scratch()
  shell.must("%s build %s --trace -o %s/out", shell.DETENT, SPEC, folder)
  shell.must("cd %s && cc -c out/rig.c && echo 'void rig_hook_poll(void *m) { (void)m; }' >hook.c", folder)
  for name, sources in pairs({ rig_host = "rig.o", relay = "rig.o hook.c", pty = "" }) do
    shell.must("cd %s && cc -Iout %s/tests/link/%s.c %s -o %s", folder, shell.ROOT, name, sources, name)
  end
  local function record(size, scene)
    shell.must("cd %s && ./rig_host %d %s stream </dev/null", folder, size, scene)
    return shell.read(folder .. "/stream")
  end
  plain, busy, overflowed = record(4096, "plain"), record(65536, "flood"), record(2048, "flood")
end)

teardown(function()
  shell.remove(folder)
end)

local function listed(stream, piece, options, machine)
  local warnings = {}
  local listing = new_listing({ machine or rig }, options or { instance = "left" }, function(warning)
    warnings[#warnings + 1] = warning
  end)
  for from = 1, #stream, piece do
    listing.watch:feed(stream:sub(from, from + piece - 1))
  end
  listing.watch:finish()
  return listing.take(true), warnings
end

local function detent(format, ...)
  return shell.run("%s " .. format, shell.DETENT, ...)
end

describe("a stream", function()
  it("is listed as the whole file is, in whatever pieces it comes", function()
    local whole = write_lines(assert(recording.decode(busy, rig, "left")), rig)
    has(whole, "send go -> handled", "tick 1ms")
    for _, piece in ipairs({ 1, 3, 1000 }) do
      assert.equal(whole, (listed(busy, piece)))
    end
  end)

  it("is joined at its next checkpoint, wherever one begins to read", function()
    local ending = listed(busy, #busy):sub(-200)
    for from = 400, #busy // 2, 997 do
      local text = listed(busy:sub(from), 512)
      assert.matches("^ +!! joined a run under way, at a checkpoint\n", text)
      assert.is_nil(text:find("lost"))
      assert.equal(ending, text:sub(-200))
    end
  end)

  it("names each instance in its lines, and says where the program dropped calls", function()
    has(listed(overflowed, 100, {}), "left         1ms  tick 1ms", "!! records lost: the program's buffer was full")
    assert.matches("räts%? +0ms  start\n", (listed(plain, 100, {})))
  end)

  it("of another machine gets one warning", function()
    local other = compile.must("machine other { state idle }", { stop_after = "check" }).program.main
    local text, warnings = listed(busy, 100, nil, other)
    assert.same({ "", 1 }, { text, #warnings })
    has(warnings[1], "'left' was built from another machine, or another version of the spec")
  end)

  it("that never ends a call is not kept", function()
    local found = {}
    local cutter = frames.cutter(function(frame)
      found[#found + 1] = frame.lost or #frame.bytes
    end)
    cutter:feed(("x"):rep(17 << 20))
    cutter:finish(true)
    assert.same({ ("%d bytes are damaged or incomplete"):format((17 << 20) - 4) }, found)
  end)

  it("that was saved is read by the name of an instance", function()
    local path = shell.write(folder .. "/saved", busy)
    has(select(2, detent("trace %s %s", SPEC, path)), "it has 2 instances, 'left', 'räts?'; --instance picks one\n")
    has(select(2, detent("trace %s %s --instance up", SPEC, path)), "it has no instance 'up', only 'left', 'räts?'")
    local status, script = detent("trace %s %s --instance left --script", SPEC, path)
    assert.same({ 0, 301 }, { status, select(2, script:gsub("send go", "")) })
  end)
end)

describe("the news for a page", function()
  local function drain(feed)
    local found = { steps = 0, stretches = 1, texts = {} }
    for news in feed.take, feed do
      found.steps = found.steps + (news.batch and #news.batch.steps.text or 0)
      found.stretches = found.stretches + (news.opens_stretch and 1 or 0)
      found.status, found.params = news.status or found.status, news.params or found.params
      for _, text in ipairs(news.batch and news.batch.texts or {}) do
        found.texts[text] = found.stretches
      end
    end
    return found
  end

  it("comes in stretches that stand alone, and a late or a stalled page gets only the recent past", function()
    local gallery = new_gallery({ rig }, "test")
    local eager, stalled, count = gallery:feed(FINGERPRINT, "räts?"), gallery:feed(FINGERPRINT, "räts?"), 0
    gallery.watch:feed(plain)
    drain(stalled)
    local last
    for _ = 1, 40 do
      gallery.watch:finish()
      gallery.watch:feed(busy)
      stalled:let_go_if_behind()
      local found = drain(eager)
      count, last = count + found.steps, found.stretches > 1 and found or last
    end
    assert.equal(#recording.decode(plain, rig, "räts?") + 40 * #recording.decode(busy, rig, "räts?"), count)
    assert.equal(2, last.texts['"rig"'])
    assert.is_nil(stalled.last)
    assert.truthy(drain(stalled).texts["records lost: the page fell behind"])
    local late = drain(gallery:feed(FINGERPRINT))
    assert.is_true(late.steps > 3600 and late.steps < count / 2)
    assert.same({ "left", "30.0" }, { late.status.instance, late.params[1].text })
    has(late.status.objection, "no way back")
  end)
end)

describe("trace --follow", function()
  local function follow(source, ...)
    return background("gen/detent", "trace", SPEC, source, "--follow", "--instance", "left", ...)
  end

  it("waits for a file, follows it as it grows, and starts again when it is written anew or replaced", function()
    local path, kept = folder .. "/growing", folder .. "/kept"
    local follower <close> = follow(path, "--save", kept)
    follower:await("is not there; waiting")
    local file <close> = assert(io.open(path, "wb"))
    file:write(busy:sub(1, 1000)):flush()
    follower:await("recording begins.*send go")
    file:write(busy:sub(1001)):flush()
    follower:await("tick 1ms")
    shell.write(path, plain)
    follower:await("the program has gone.*")
    await(function()
      return shell.read(kept) == busy .. plain
    end)
    os.rename(shell.write(path .. ".new", busy), path)
    follower:await("send go.*tick 1ms")
    assert.equal(0, follower:finish("sigint"))
    assert.equal(busy .. plain .. busy, shell.read(kept))
    has(
      select(2, detent("trace %s %s --follow --save %s", SPEC, path, kept)),
      "is already there, so it is not replaced"
    )
  end)

  it("reads a pipe to its end, and a FIFO from one writer after another", function()
    local path, fifo = shell.write(folder .. "/piped", plain), folder .. "/fifo"
    for _, form in ipairs({ "cat %s | %s", "<%s %s" }) do
      local command = ("%s trace %s - --follow --instance left"):format(shell.DETENT, SPEC)
      assert.equal(listed(plain, 100), shell.must(form, path, command))
    end
    shell.must("mkfifo %s", fifo)
    local follower <close> = follow(fifo)
    for _ = 1, 2 do
      shell.write(fifo, plain)
      follower:await("the program has gone")
    end
    follower:finish("sigterm")
    assert.equal(2, select(2, follower.output:gsub("tick 1ms", "")))
  end)

  it("waits for a port, greets the program, and connects again", function()
    local server, greetings = uv.new_tcp(), 0
    server:bind("127.0.0.1", 0)
    local follower <close> = follow("tcp:" .. server:getsockname().port)
    follower:await("nothing listens on port %d+; waiting")
    server:listen(1, function()
      local client = uv.new_tcp()
      server:accept(client)
      client:read_start(function()
        greetings = greetings + 1
        client:try_write(plain)
        client:close()
      end)
    end)
    await(function()
      return select(2, follower.output:gsub("tick 1ms", "")) >= 2
    end)
    server:close()
    has(follower.output, "the program has gone; waiting")
    assert.is_true(greetings >= 2)
  end)

  it("refuses what it cannot follow", function()
    shell.write(folder .. "/ring", "\xFDDTR" .. ("\0"):rep(40))
    for arguments, message in pairs({
      ["tcp:70000"] = "a port needs a whole number from 1 to 65535",
      ["elsewhere.invalid:1"] = "only a port of this computer",
      ["- --script"] = "--follow only prints a listing",
      ["- </dev/null"] = "no checkpoint of a recording has come",
      [folder] = "it is no file, pipe or serial device",
      [folder .. "/ring"] = "it is a ring",
      [folder .. "/ring --baud 9600"] = "is no serial device",
    }) do
      local status, output = shell.run("timeout 60 %s trace %s --follow %s", shell.DETENT, SPEC, arguments)
      assert.is_true(status == 1 or status == 2)
      has(output, message)
    end
  end)
end)

describe("view --live, on a serial device,", function()
  local device, server, port, token

  --- Answers a function that gives all that has come back so far, and whether that is all.
  local function request(text)
    local socket, received, is_over = uv.new_tcp(), "", false
    socket:connect("127.0.0.1", port, function()
      socket:write(text)
      socket:read_start(function(_, bytes)
        received, is_over = received .. (bytes or ""), not bytes
        return is_over and socket:close()
      end)
    end)
    return function()
      return received, is_over
    end
  end
  local function answer(text)
    local so_far = request(text)
    await(function()
      return select(2, so_far())
    end)
    local status, body = so_far():match("^HTTP/1.1 (%d+).-\r\n\r\n(.*)")
    return tonumber(status), body
  end
  local function head(line, host, origin)
    return ("%s HTTP/1.1\r\nHost: %s:%d\r\n%s"):format(
      line,
      host or "127.0.0.1",
      port,
      origin and "Origin: " .. origin .. "\r\n" or ""
    )
  end
  local function post(line, instance, origin)
    local opening = head(("POST /%s/command?instance=%s"):format(token, instance or "left"), nil, origin)
    return answer(("%sContent-Length: %d\r\n\r\n%s"):format(opening, #line, line))
  end
  local function problem_with(line, instance)
    return dkjson.decode((select(2, post(line, instance, "http://127.0.0.1:" .. port)))).problem
  end

  setup(function()
    -- Graphviz is no part of this.
    shell.must("cd %s && printf '#!/bin/sh\\necho \"<svg></svg>\"\\n' >dot && chmod +x dot", folder)
    device = background(folder .. "/pty", folder .. "/relay")
    local path = "PATH=" .. folder .. ":" .. os.getenv("PATH")
    server = background("env", path, "gen/detent", "view", SPEC, "--live", device:await("(/%S+)\n"), "--baud", "57600")
    port, token = server:await("http://%S+\n"):match("^http://127%.0%.0%.1:(%d+)/(%x+)/")
    port = tonumber(port)
    device:await("raw at 57600")
  end)

  teardown(function()
    server:finish("sigkill")
    device:finish("sigkill")
  end)

  it("carries commands to the program, and tells a page what came of them", function()
    local news = request(head(("GET /%s/news?machine=%s&instance=left"):format(token, FINGERPRINT)) .. "\r\n")
    local function await_news(text)
      await(function()
        return news():find(text, 1, true)
      end, news)
    end
    await_news('"tunes":true')
    await_news('"name":"</script><b>"')
    local lines = { "set gravity = 45", "set arm.reach = 13", "send arms[1].turn(10)", "set spots[1].x = -3" }
    for _, line in ipairs(lines) do
      assert.is_nil(problem_with(line))
    end
    await_news('"line":"param gravity: f32 in 0..100 = 45.0"')
    await_news('"line":"param reach: u8 = 13"')
    await_news("turns = 23")
    has(problem_with("set gravity = 101"), "not in the range")
    has(problem_with("send og"), "og")
    has(problem_with("tick 1s"), "only 'set' and 'send'")
    has(problem_with("send go\nsend go"), "give one command")
    has(problem_with("send go", "%3C%2Fscript%3E%3Cb%3E"), "has not asked for commands")
    has(problem_with("send go", "nobody"), "is not there")
  end)

  it("answers only to its token, under its own name, and to its own page", function()
    local page = ("GET /%s/"):format(token)
    assert.equal(32, #token)
    assert.matches("^<!DOCTYPE html>", select(2, answer(head(page, "localhost") .. "\r\n")))
    for _, text in ipairs({
      head("GET /"),
      head(("GET /%s/"):format(token:sub(2))),
      head(("GET /%s0/"):format(token)),
      head(page, "site.example"),
      head(page) .. "Host: site.example\r\n",
      head(page, nil, "http://site.example"),
      head(page, nil, "null"),
      page .. " HTTP/1.0\r\n",
    }) do
      assert.equal(403, (answer(text .. "\r\n")))
    end
    assert.equal(403, (post("send go")))
    assert.equal(403, (post("send go", nil, "http://127.0.0.1:" .. port + 1)))
  end)

  it("refuses a request that is malformed or too large", function()
    local page = head(("GET /%s/"):format(token))
    assert.equal(404, (answer(head(("GET /%s/../x"):format(token)) .. "\r\n")))
    assert.equal(400, (answer("nonsense\r\n\r\n")))
    assert.equal(400, (answer(page .. "Content-Length: -1\r\n\r\n")))
    assert.equal(400, (answer(page .. "Transfer-Encoding: chunked\r\n\r\n")))
    assert.equal(413, (answer(page .. "Content-Length: 99999999999999999999\r\n\r\n")))
    assert.equal(431, (answer(page .. "Cookie: " .. ("x"):rep(40000))))
  end)

  it("says when the device has gone, and ends cleanly", function()
    device:finish("sigterm")
    await(function()
      return problem_with("send go") == "the instance is not there"
    end)
    assert.equal(0, server:finish("sigint"))
  end)
end)
