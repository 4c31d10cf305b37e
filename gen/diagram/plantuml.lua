-- A machine as a PlantUML state diagram. States go by their keys, so a name is never read as syntax.
-- Regions are dashed states, since PlantUML lets no arrow cross the border of one of its own.

local captions = require("diagram.captions")
local escapes = require("diagram.escapes")
local new_flow = require("diagram.flow")
local new_scene = require("diagram.scene")
local palette = require("diagram.palette")
local writer = require("base.writer")

local spell = escapes.plantuml

---@param box Box
---@return string
local function declaration(box)
  local is_named = (box.state or box.member) ~= nil
  local colours, name = palette.of(box), spell(table.concat(box.name, " "), is_named)
  local is_bold = box.is_collapsed or box.shape == "final"
  return ('state "%s%s" as %s %s ##%s%s'):format(
    is_named and name or "<i>" .. name .. "</i>",
    box.note and " <i>(" .. spell(box.note) .. ")</i>" or "",
    box.key,
    colours.fill,
    box.is_dashed and "[dashed]" or is_bold and "[bold]" or "",
    colours.border:sub(2)
  )
end

local STROKES = {
  route = ("[%s]"):format(palette.route),
  push = ("[%s,bold]"):format(palette.push),
  ["return"] = ("[%s,dashed]"):format(palette.push),
}

---@param out Writer
---@param arrow Arrow
---@param points_up? boolean
local function write_arrow(out, arrow, points_up)
  local from = arrow.from.shape == "initial" and "[*]" or arrow.from.key
  local label = arrow.captions[1] and " : " .. table.concat(captions.flatten(arrow.captions, spell), "\\n") or ""
  out:line("%s -%s%s-> %s%s", from, STROKES[arrow.kind] or "", points_up and "up" or "", arrow.to.key, label)
end

---@param out Writer
---@param box Box
local function write_box(out, box)
  if box.children[1] then
    out:open(declaration(box) .. " {")
    for _, child in ipairs(box.children) do
      if child.shape ~= "initial" then
        write_box(out, child)
      end
    end
    -- `[*]` belongs to the block that it is written in.
    for _, arrow in ipairs(box.initial_arrows) do
      write_arrow(out, arrow)
    end
    out:close()
  else
    out:line(declaration(box))
  end
  for _, line in ipairs(captions.flatten(box.captions, spell)) do
    out:line("%s : %s", box.key, line)
  end
end

---@param machine Machine
---@param options? DiagramOptions
---@return string
return function(machine, options)
  local scene, out = new_scene(machine, options), writer.new()
  out:line("@startuml")
  out:line("' Drawn by Detent")
  out:line("hide empty description")
  out:line("skinparam shadowing false")
  out:line("skinparam ArrowColor %s", palette.line)
  out:line("skinparam StateBorderColor %s", palette.line)
  out:line("skinparam ArrowFontSize 11")
  out:line("skinparam StateAttributeFontSize 11")
  write_box(out, scene.root)
  for _, link in ipairs(new_flow(scene).links) do
    if link.arrow and link.arrow.from.shape ~= "initial" then
      write_arrow(out, link.arrow, link.is_reversed)
    end
  end
  out:line("@enduml")
  return out:result()
end
