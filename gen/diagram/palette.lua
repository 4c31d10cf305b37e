-- The colours that all formats share.

local palette = {
  ink = "#1f2933",
  soft_ink = "#52606d",
  line = "#616e7c",
  accent = "#b4451f",
  push = "#7048b6",
  route = "#17808a",
}

local KINDS = {
  resumable = { fill = "#eef8f0", border = "#4c9a62" },
  utilitarian = { fill = "#fff8e6", border = "#b98a1d" },
  random = { fill = "#fdf0f6", border = "#bb5c8a" },
  parallel = { fill = "#f3f0fc", border = "#8068c4" },
}

---@param box Box
---@return { fill: string, border: string }
function palette.of(box)
  local state = box.state
  if box.member then
    return { fill = "#e2f5f5", border = palette.route }
  elseif not state or state.history then
    return { fill = "#ffffff", border = palette.line }
  elseif not box.parent or box.is_context then
    return { fill = "#ffffff", border = "#b8c1cc" }
  elseif KINDS[state.kind] then
    return KINDS[state.kind]
  elseif box.children[1] then
    return { fill = state.depth % 2 == 1 and "#f5f7fa" or "#fdfdfe", border = "#9aa5b1" }
  end
  return { fill = "#e4eefb", border = "#4a78b5" }
end

return palette
