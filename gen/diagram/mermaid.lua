-- A machine as a Mermaid state diagram. States go by their keys, so a name is never read as syntax.

local captions = require("diagram.captions")
local escapes = require("diagram.escapes")
local list = require("base.list")
local new_scene = require("diagram.scene")
local palette = require("diagram.palette")
local writer = require("base.writer")

-- Lines are wrapped already. No layout is named, since Mermaid refuses one that is not installed.
local FRONT_MATTER = [[
---
# Drawn by Detent
title: "%s"
config:
  state:
    wrappingWidth: 300
---]]

local spell = escapes.mermaid

---@param items Caption[]
---@return string
local function paragraph(items)
  return table.concat(captions.flatten(items, spell), "<br>")
end

---@param box Box
---@return string
local function title(box)
  local is_named = (box.state or box.member) ~= nil
  local name = spell(table.concat(box.name, " "), is_named)
  return (is_named and name or "<i>" .. name .. "</i>") .. (box.note and " <i>(" .. spell(box.note) .. ")</i>" or "")
end

---@param box Box
---@return string
local function style(box)
  local colours = palette.of(box)
  return ("fill:%s,stroke:%s,color:%s"):format(colours.fill, colours.border, palette.ink)
    .. (box.is_dashed and ",stroke-dasharray:5 3" or "")
    .. ((box.is_collapsed or box.shape == "final") and ",stroke-width:3px" or "")
end

---@param out Writer
---@param arrow Arrow
local function write_arrow(out, arrow)
  local from = arrow.from.shape == "initial" and "[*]" or arrow.from.key
  out:line("%s --> %s%s", from, arrow.to.key, arrow.captions[1] and " : " .. paragraph(arrow.captions) or "")
end

local write_box

---`[*]` belongs to the block that it is written in, but a state moves to the last block that names it. So a block
---opens with its initial arrows, and all other arrows stand outside every block.
---@param out Writer
---@param box Box
---@param styles string[]
local function write_inside(out, box, styles)
  for _, arrow in ipairs(box.initial_arrows) do
    write_arrow(out, arrow)
  end
  -- A state that holds others can have no text of its own.
  if box.captions[1] then
    out:line('state "<i>%s</i><br>%s" as %s_text', spell(table.concat(box.name, " ")), paragraph(box.captions), box.key)
    styles[#styles + 1] = ("style %s_text fill:none,stroke:none,color:%s"):format(box.key, palette.line)
  end
  for _, child in ipairs(box.children) do
    if child.shape ~= "initial" then
      write_box(out, child, styles)
    end
  end
end

---@param out Writer
---@param box Box
---@param styles string[]
function write_box(out, box, styles)
  styles[#styles + 1] = ("style %s %s"):format(box.key, style(box))
  if box.children[1] then
    out:open('state "%s" as %s {', title(box), box.key)
    write_inside(out, box, styles)
    out:close()
  else
    out:line('state "%s%s" as %s', title(box), box.captions[1] and "<br>" .. paragraph(box.captions) or "", box.key)
  end
end

---Mermaid's older layout keeps one loop of a state at most, and puts its label over others. So they become text.
---@param arrows Arrow[]
---@return Arrow[] others
local function without_loops(arrows)
  return list.filter(arrows, function(arrow)
    local box = arrow.from
    if box == arrow.to then
      box.captions = list.join(box.captions, arrow.captions, { captions.plain("→ " .. table.concat(box.name, " ")) })
    end
    return box ~= arrow.to
  end)
end

---@param machine Machine
---@param options? DiagramOptions
---@return string
return function(machine, options)
  local scene, out, styles = new_scene(machine, options), writer.new(), {}
  local arrows = without_loops(scene.arrows)
  out:text(FRONT_MATTER:format((machine.name:gsub("[^%w_]", "_"))))
  out:open("stateDiagram-v2")
  write_inside(out, scene.root, styles)
  for _, arrow in ipairs(arrows) do
    if arrow.from.shape ~= "initial" then
      write_arrow(out, arrow)
    end
  end
  out:text(table.concat(styles, "\n"))
  return out:result()
end
