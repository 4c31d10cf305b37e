-- Lays out DOT with Graphviz.

local files = require("cli.support.files")
local system = require("cli.support.system")

local graphviz = {}

---Drops the version stamp and the tooltips, which hold only keys, and gives the rows in a label their own ids back.
---Text cannot be mistaken for any of these, since its `<` is escaped.
---@param svg string
---@return string
local function tidy(svg)
  local body = svg:match("<svg.*"):gsub("<!%-%-.-%-%->\n?", ""):gsub("<title>.-</title>\n?", "")
  body = body:gsub("<a%f[%s>][^>]*>\n?", ""):gsub("</a>\n?", "")
  body = body:gsub("<g [^>]*>", function(tag)
    return (tag:gsub("&#45;", "-"):gsub('id="a_row', 'class="row" id="row'))
  end)
  return (body:gsub("^<svg[^>]*>", "%0\n<!-- Drawn by Detent -->"))
end

---@param dot string
---@return string svg an `<svg>` element, which is fit both for a file and for a page
function graphviz.svg(dot)
  if not system.has_program("dot") then
    system.fail("this needs the program 'dot' (Debian's graphviz), which is not installed")
  end
  local folder = system.temporary_folder()
  local input, output = folder .. "/machine.dot", folder .. "/machine.svg"
  files.write_scratch(input, dot)
  local complaints, ok = system.capture(("dot -Tsvg <%s >%s"):format(system.quote(input), system.quote(output)))
  local svg = ok and files.read(output)
  if not (svg and svg:find("<svg.*</svg>")) then
    local cause = complaints:match("Error: ([^\n]+)") or complaints:match("[^\n]+") or "it gave no picture"
    system.fail("Graphviz could not lay out the diagram: %s", cause)
  end
  return tidy(svg --[[@as string]])
end

return graphviz
