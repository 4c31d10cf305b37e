-- `detent view --live`: who may ask, and what for.

local attach = require("cli.live.attach")
local http = require("cli.live.http")
local json = require("base.json")
local loop = require("cli.live.loop")
local new_gallery = require("pipeline.live.gallery")
local system = require("cli.support.system")

---@class Serving
---@field machines Machine[] that the program may run
---@field machine Machine that is shown until it has told of any
---@field instance? string
---@field port? integer
---@field page_of fun(machine: Machine): string
---@field dkjson any

---@class PageServer: Serving
---@field gallery Gallery
---@field source LiveSource
---@field pages table<Machine, string>
---@field readers table<Feed, fun()> for each open page, what sends it its news
---@field reader_count integer

local MOST_READERS = 16
local NEWS_INTERVAL, TIME_TO_ANSWER = 10, 3000 -- milliseconds

---@param self PageServer
local function wake_readers(self)
  for _, wake in pairs(self.readers) do
    wake()
  end
end

---@type table<string, fun(self: PageServer, request: HttpRequest, reply: HttpReply)>
local ROUTES = {}

ROUTES["GET /"] = function(self, request, reply)
  local machine = self.gallery:machine_of(request.query.instance or self.instance) or self.machine
  local page, why_not = self.pages[machine], nil
  if not page then
    page, why_not = system.attempt(self.page_of, machine)
  end
  self.pages[machine] = page
  reply:send(page and 200 or 500, page or why_not --[[@as string]], page and "text/html")
end

-- One line of JSON for each piece of news. The next is made only when the last has left, so a slow page costs nothing.
ROUTES["GET /news"] = function(self, request, reply)
  local feed = self.gallery:feed(request.query.machine, request.query.instance or self.instance)
  if not feed then
    return reply:send(404, "There is no such machine.\n")
  elseif self.reader_count == MOST_READERS then
    return reply:send(503, "Too many pages are open.\n")
  end
  local is_busy = false
  local function wake()
    feed:let_go_if_behind()
    local news = not is_busy and self.readers[feed] and feed:take()
    if news then
      is_busy = true
      reply:write(json.encode(news, self.dkjson) .. "\n", function()
        loop.after(news.is_behind and 1 or NEWS_INTERVAL, function()
          is_busy = false
          wake()
        end)
      end)
    end
  end
  self.readers[feed], self.reader_count = wake, self.reader_count + 1
  function reply.on_close()
    self.readers[feed], self.reader_count = nil, self.reader_count - 1
  end
  reply:begin("application/x-ndjson")
  wake()
end

ROUTES["POST /command"] = function(self, request, reply)
  local timer
  local function tell(problem)
    if timer then
      loop.close(timer)
    end
    reply:send(200, json.encode({ is_accepted = not problem, problem = problem }, self.dkjson), "application/json")
  end
  local watch = self.gallery.watch
  local bytes, number = self.gallery:ask(request.query.instance, request.body, tell)
  if not bytes then
    return tell(number)
  end
  ---@cast number integer
  timer = loop.after(TIME_TO_ANSWER, function()
    watch:settle(number, "the program has not answered; if it is halted, it may yet take the command")
  end)
  if not self.source:send(bytes) then
    watch:settle(number, "the program is not reading its commands")
  end
end

---In a time that does not tell where they differ.
---@param given string
---@param token string
---@return boolean
local function is_token(given, token)
  local difference = #given ~ #token
  for place = 1, #token do
    difference = difference | token:byte(place) ~ (given:byte(place) or 0)
  end
  return difference == 0
end

---Another site can make a browser ask, under a name of its own for this address too, but cannot choose these headers.
---@param request HttpRequest
---@param port integer
---@return boolean
local function is_from_here(request, port)
  local host, origin = request.headers.host, request.headers.origin
  local suffix = port == 80 and "" or ":" .. port
  return (host == "127.0.0.1" .. suffix or host == "localhost" .. suffix)
    and (origin == "http://" .. host or not origin and request.method == "GET")
end

---@param wish SourceWish
---@param serving Serving
---@return integer status
return function(wish, serving)
  local self = serving --[[@as PageServer]]
  self.gallery, self.readers, self.reader_count = new_gallery(serving.machines, wish.name), {}, 0
  self.pages = { [serving.machine] = serving.page_of(serving.machine) }
  local token, port = ("%016x%016x"):format(("i8i8"):unpack(assert(loop.uv.random(16)))), 0
  port = http.listen(serving.port, function(request, reply)
    local given, rest = request.path:match("^/([^/]*)(.*)")
    local route = ROUTES[request.method .. " " .. rest]
    if not (is_from_here(request, port) and is_token(given, token)) then
      reply:send(403, "Open the whole address that 'detent view' printed; it is new each time.\n")
    elseif route then
      route(self, request, reply)
    else
      reply:send(404, "There is no such page. The address ends with a slash.\n")
    end
  end)
  local function moved(why_absent)
    self.gallery:set_presence(why_absent, self.source.way_back ~= nil)
    wake_readers(self)
  end
  self.source = attach(wish, self.gallery.watch, {
    fed = function()
      wake_readers(self)
    end,
    moved = moved,
    ended = function()
      moved("the program has gone, and its pipe has closed")
    end,
  })
  -- After the first look at the source, which may find it unfit.
  loop.after(0, function()
    system.print(("http://127.0.0.1:%d/%s/\n"):format(port, token))
    system.tell("note", "open that address in a browser; Ctrl-C ends this")
  end)
  loop.run()
  return 0
end
