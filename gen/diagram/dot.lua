-- A machine in Graphviz's DOT. A state has the id `state-INDEX`, a history `history-INDEX`, and a row `row-INDEX`,
-- then `row-INDEX-2` and so on if it has several arrows. A row that the checker copied is drawn once, as its original.
-- An arrow's classes name all its rows, since one that is merged has room for only a few.

local list = require("base.list")
local new_flow = require("diagram.flow")
local new_scene = require("diagram.scene")
local palette = require("diagram.palette")
local writer = require("base.writer")

-- Graphviz expands \N and its like even in an HTML label, and after it has read the entities.
local ESCAPES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["]"] = "&#93;", ["\\"] = "\\\\" }
local TABLE = '<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="%d">%s</TABLE>'
-- Spare width is shared out by column, and this keeps most of it from the column of priorities.
local TEXT_COLUMNS = 8
local BREAK = '<BR ALIGN="LEFT"/>'

---@param text string
---@return string
local function escape(text)
  return (text:gsub('[&<>"%]\\]', ESCAPES))
end

---@param colour string
---@param markup string
---@return string
local function coloured(colour, markup)
  return ('<FONT COLOR="%s">%s</FONT>'):format(colour, markup)
end

---@param caption Caption
---@param has_numbers boolean
---@return string
local function caption_row(caption, has_numbers)
  local lines = list.map(caption.lines, function(line)
    local text = escape(line.text)
    return (line.is_label and coloured(palette.ink, "<B>" .. text .. "</B>") or text) .. BREAK
  end)
  local number = caption.priority and coloured(palette.accent, "<B>" .. caption.priority .. "</B>")
  -- Graphviz keeps the id of a cell only if it is a link.
  return ('<TR>%s<TD ALIGN="LEFT"%s%s>%s</TD></TR>'):format(
    number and '<TD VALIGN="TOP" ALIGN="RIGHT" WIDTH="10">' .. number .. "</TD>" or "",
    has_numbers and (' COLSPAN="%d"'):format(number and TEXT_COLUMNS or TEXT_COLUMNS + 1) or "",
    caption.id and (' ID="%s" HREF="#"'):format(caption.id) or "",
    table.concat(lines)
  )
end

---@param items Caption[]
---@return string
local function caption_table(items)
  local has_numbers = list.find(items, function(caption)
    return caption.priority
  end) ~= nil
  local rows = list.map(items, function(caption)
    return caption_row(caption, has_numbers)
  end)
  return TABLE:format(2, table.concat(rows))
end

---@param box Box
---@return string
local function box_label(box)
  local name = table.concat(list.map(box.name, escape), "<BR/>")
  local title = (box.state or box.member) and ('<FONT POINT-SIZE="13"><B>%s</B></FONT>'):format(name)
    or "<I>" .. name .. "</I>"
  local align = box.parent and box.children[1] and ' ALIGN="LEFT"' or ""
  local cells = list.join(
    { ("<TD%s>%s</TD>"):format(align, coloured(box.is_context and palette.soft_ink or palette.ink, title)) },
    { box.note and ("<TD%s><I>%s</I></TD>"):format(align, box.note) },
    { box.captions[1] and '<TD ALIGN="LEFT">' .. caption_table(box.captions) .. "</TD>" }
  )
  return "<" .. TABLE:format(1, "<TR>" .. table.concat(cells, "</TR><TR>") .. "</TR>") .. ">"
end

local SHAPES = {
  final = "peripheries=2",
  history = "shape=circle, width=0.34, height=0.34, fixedsize=true",
  any = "height=0.3, width=0.5",
  proxy = "height=0.3, width=0.5",
  ["return"] = "height=0.3, width=0.5",
}

---@param box Box
---@return string[]
local function box_attributes(box)
  if box.shape == "initial" then
    return { 'class="initial"', "shape=point", "width=0.13", "height=0.13", ('color="%s"'):format(palette.ink) }
  end
  local colours = palette.of(box)
  local classes = list.join(
    { box.shape },
    { box.is_context and "context" or nil },
    { box.is_collapsed and "collapsed" or nil }
  )
  return list.join(
    {
      ('id="%s"'):format(box.id or box.key),
      ('class="%s"'):format(table.concat(classes, " ")),
      ('style="%sfilled%s"'):format(box.member and "" or "rounded,", box.is_dashed and ",dashed" or ""),
      ('color="%s"'):format(colours.border),
      ('fillcolor="%s"'):format(colours.fill),
      "penwidth=" .. (box.is_collapsed and "2.5" or "1"),
    },
    { box.member and box.member.is_array and 'shape=box3d, margin="0.14,0.1"' or SHAPES[box.shape] },
    { "label=" .. (box.shape == "history" and "<<B>" .. box.name[1] .. "</B>>" or box_label(box)) }
  )
end

---@param out Writer
---@param box Box
---@param flow Flow
local function write_box(out, box, flow)
  local attributes = table.concat(box_attributes(box), ", ")
  if not box.children[1] then
    out:line("%s [%s]", box.key, attributes)
    return
  end
  out:open("subgraph cluster_%s {", box.key)
  out:line("graph [%s]", attributes)
  for _, child in ipairs(box.children) do
    write_box(out, child, flow)
  end
  for _, pin in ipairs(flow.pins[box] or {}) do
    out:line("%s [shape=point, width=0.01, height=0.01, style=invis]", pin)
  end
  out:close()
end

---The machine is a heading. As a cluster around everything, it would squeeze the arrows into detours.
---@param out Writer
---@param root Box
---@param flow Flow
local function write_root(out, root, flow)
  out:line(
    '%s [id="%s", class="state", style="rounded,filled", color=white, label=%s]',
    root.key,
    root.id,
    box_label(root)
  )
  for _, child in ipairs(root.children) do
    write_box(out, child, flow)
  end
  local last = root.children[#root.children]
  for _, top in ipairs({ flow.top, last.shape == "members" and last.children[1].key or nil }) do
    out:line("%s -> %s [style=invis]", root.key, top)
  end
end

local STROKES = {
  initial = "weight=4",
  route = ('color="%s", arrowhead=vee, arrowtail=vee'):format(palette.route),
  push = ('color="%s", penwidth=1.8, arrowhead=normalnormal, arrowtail=normalnormal'):format(palette.push),
  ["return"] = ('color="%s", style=dashed'):format(palette.push),
}

---@param out Writer
---@param link Link
local function write_link(out, link)
  local arrow = link.arrow
  if not arrow then
    out:line("%s -> %s [style=invis]", link.upper, link.lower)
    return
  end
  local upper, lower = link.is_reversed and arrow.to or arrow.from, link.is_reversed and arrow.from or arrow.to
  local classes = list.map(arrow.rows, function(row)
    return "row-" .. row.index
  end)
  local attributes = list.join(
    { arrow.id and ('id="%s"'):format(arrow.id) },
    { ('class="%s"'):format(table.concat(list.join({ arrow.kind }, table.move(classes, 1, 1000, 1, {})), " ")) },
    { upper.children[1] and "ltail=cluster_" .. upper.key },
    { lower.children[1] and "lhead=cluster_" .. lower.key },
    { link.is_reversed and "dir=back" or nil },
    { STROKES[arrow.kind] },
    { arrow.captions[1] and "label=<" .. caption_table(arrow.captions) .. ">" }
  )
  out:line("%s -> %s [%s]", link.upper, link.lower, table.concat(attributes, ", "))
end

---@param machine Machine
---@param options? DiagramOptions
---@return string
return function(machine, options)
  local scene, out = new_scene(machine, options), writer.new()
  local font = ('fontname="Arial,Helvetica,sans-serif", fontsize=10, fontcolor="%s"'):format(palette.soft_ink)
  out:line("// Drawn by Detent")
  out:open("digraph machine {")
  out:line("graph [%s, compound=true, newrank=true, labeljust=l, nodesep=0.3, ranksep=0.35, pad=0.1]", font)
  out:line('node [%s, shape=box, margin="0.12,0.05", height=0.45]', font)
  out:line('edge [%s, color="%s", arrowsize=0.7]', font, palette.line)
  local flow = new_flow(scene)
  write_root(out, scene.root, flow)
  for _, link in ipairs(flow.links) do
    write_link(out, link)
  end
  out:close()
  return out:result()
end
