-- `textDocument/completion`: the names and keywords that fit a place. The editor filters them by what is typed.

local built_ins = require("lsp.built_ins")
local candidates = require("lsp.candidates")
local caret = require("lsp.caret")
local context = require("lsp.context")
local list = require("base.list")
local symbols = require("lsp.symbols")

local FUNCTION, KEYWORD, VALUE = 3, 14, 12

---@param server Server
---@param params any
---@return table[]
return function(server, params)
  local at = caret.typing(server.workspace, params)
  local place = at and context.at(at.index, at.offset)
  if not at or not place then
    return {}
  end
  local is_quoted = place.word.from <= place.word.to and place.word.source.text:find('^"', place.word.from)
  local range =
    server.documents:range(is_quoted and place.word or place.word.source:span(place.word.from, at.offset - 1))
  local names, items = candidates(at:indexes(), place), {}
  local function offer(label, kind, detail, rank)
    local item = {
      label = label,
      kind = server.client.completion_kinds[kind] and kind or nil,
      detail = detail,
      sortText = rank .. label,
    }
    item.filterText = is_quoted and '"' .. label:gsub('^"(.*)"$', "%1") .. '"' or label:match('^"(.*)"$')
    item.textEdit = { range = range, newText = label }
    items[#items + 1] = item
  end
  for _, name in ipairs(list.sorted_keys(names)) do
    local symbol = names[name]
    if symbol and (not is_quoted or place.wants == "state" or place.wants == "event") then
      local detail = symbols.signature(symbol):match("[^\n]*")
      offer(symbols.spelling(symbol, name), symbols.KINDS[symbol.kind].completion, detail, 1)
    elseif not is_quoted then
      offer(name, place.wants == "type" and KEYWORD or VALUE, nil, 1)
    end
  end
  for keyword in ((is_quoted or place.path) and "" or place.keywords):gmatch("%S+") do
    if names[keyword] == nil then
      local built_in = place.wants == "value" and built_ins[keyword]
      offer(keyword, built_in and FUNCTION or KEYWORD, built_in and built_in.signature or nil, 2)
    end
  end
  return items
end
