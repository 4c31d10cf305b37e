-- A machine's diagram, in any of the formats.

local drawing = {}

---@param machine Machine
---@param options DiagramOptions
---@param format "dot"|"svg"|"mermaid"|"plantuml"
---@param lay_out fun(dot: string): string makes SVG
---@return string
function drawing.write(machine, options, format, lay_out)
  if format == "svg" then
    return lay_out(require("diagram.dot")(machine, options))
  end
  return require("diagram." .. format)(machine, options)
end

---Whether `write` made this.
---@param content string
---@return boolean
function drawing.is_ours(content)
  local head = content:sub(1, 400)
  return head:find("^// Drawn by Detent\n") ~= nil or head:find("\n *[<!#'-]+ Drawn by Detent[ \n]") ~= nil
end

return drawing
