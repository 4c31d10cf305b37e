-- Finds the state diagram among the fenced blocks of a page.

local list = require("base.list")
local names = require("import.names")

local LANGUAGES = { mermaid = "mermaid", mmd = "mermaid", plantuml = "plantuml", puml = "plantuml", uml = "plantuml" }

---@class FencedBlock
---@field opening Name
---@field notation? Notation
---@field lines Name[]
---@field is_closed? boolean

---@param lines Name[]
---@return FencedBlock[]
local function fenced_blocks(lines)
  local blocks, fence, is_quoted, is_in_comment = {}, nil, false, false
  for _, line in ipairs(lines) do
    local start = (is_quoted or not fence) and line.text:match("^[>%s]*()") or 1
    local text = line.text:sub(start)
    if fence and text:sub(1, #fence) == fence and not text:find("[^" .. fence:sub(1, 1) .. "]") then
      fence, blocks[#blocks].is_closed = nil, true
    elseif fence then
      table.insert(blocks[#blocks].lines, names.part(line, start))
    elseif is_in_comment or text:find("^<!%-%-") then
      is_in_comment = not text:find("-->", 1, true)
    else
      text = text:match("^[-*+]%s+(.*)") or text:match("^%d+[.)]%s+(.*)") or text
      fence, is_quoted = text:match("^(```+)[^`]*$") or text:match("^~~~+"), start > 1
      local language = fence and text:match("^[%s{.]*(%a*)%f[^%w-]", #fence + 1)
      blocks[#blocks + 1] = fence and { opening = line, notation = LANGUAGES[(language or ""):lower()], lines = {} }
    end
  end
  return blocks
end

---@param block FencedBlock
---@return any
local function has_states(block)
  return block.notation
    and list.find(block.lines, function(line)
      if block.notation == "mermaid" then
        return line.text:find("^stateDiagram")
      end
      return line.text:find("[*]", 1, true)
    end)
end

---@param lines Name[]
---@param span Span of the page
---@param report Report
---@return FencedBlock? block the first that holds a state diagram
return function(lines, span, report)
  local blocks = list.filter(fenced_blocks(lines), has_states)
  for index = 2, #blocks do
    report
      :add("passed-over", blocks[index].opening.span, "only the first state diagram of a page is read")
      :help("put this one in a file of its own")
  end
  if not blocks[1] then
    report
      :add("bad-diagram", span, "this page has no state diagram")
      :help("one stands in a block that opens with ```mermaid or ```plantuml")
  elseif not blocks[1].is_closed then
    report:add("bad-diagram", blocks[1].opening.span, "this block is not closed, so the page may be cut short")
  end
  return blocks[1]
end
