-- Finds what generated C defines and never uses, in clang's dump of its syntax tree.

local PASSES_ON_A_WRITE = { MemberExpr = true, ArraySubscriptExpr = true, ParenExpr = true }
-- A spec may declare variables, authorities and parameters that it never reads.
local DECLARED_BY_THE_SPEC = { vars = true, authority = true, args = true }
-- Any build loads the snapshots of any other, so it keeps these even if it has no need to read them.
local KEPT_FOR_SNAPSHOTS = { "%.states%..*%.fresh$", "%.stack%.items%.domain$" }

local function parse(dump)
  local root = { children = {} }
  local open = { [0] = root }
  for indent, kind, rest in dump:gmatch("\n([ |`]*%-)(%S+)([^\n]*)") do
    local node, depth = { kind = kind, text = rest, children = {} }, #indent // 2
    table.insert(open[depth - 1].children, node)
    open[depth] = node
  end
  return root.children
end

local function name_of(declaration)
  return declaration.text:match("([%w_]+) '")
end

-- Being assigned to, or measured by sizeof, is not being read.
local function note_reads(node, is_written, read)
  if node.kind == "UnaryExprOrTypeTraitExpr" then
    return
  elseif node.kind == "MemberExpr" and not is_written then
    read[node.text:match(".* (0x%x+)")] = true
  end
  local passes = PASSES_ON_A_WRITE[node.kind] or node.text:find("<ArrayToPointerDecay>", 1, true)
  local assigns = node.kind == "BinaryOperator" and node.text:find("'='$")
  for index, child in ipairs(node.children) do
    note_reads(child, index == 1 and (assigns or is_written and passes), read)
  end
end

-- The members of a nested struct come just before the member that has its type.
local function each_member(record, path, visit)
  local nested
  for _, child in ipairs(record.children) do
    if child.kind == "RecordDecl" then
      nested = child
    elseif child.kind == "FieldDecl" and nested then
      each_member(nested, path .. "." .. name_of(child), visit)
      nested = nil
    elseif child.kind == "FieldDecl" then
      visit(path .. "." .. name_of(child), child.text:match("0x%x+"))
    end
  end
end

local function words_of(text)
  local words = {}
  for word in text:gmatch("[%w_]+") do
    words[word] = true
  end
  return words
end

-- What the header declares is the host's to use. An instance's bookkeeping is not.
return function(dump, source, header)
  local declarations, read, found = parse(dump), {}, {}
  local in_source, in_header = words_of(source), words_of(header)
  local function is_private(name)
    return in_source[name] and not in_header[name] and not name:lower():find("^detent_")
  end
  for _, declaration in ipairs(declarations) do
    note_reads(declaration, false, read)
  end
  local function check_member(path, id)
    for _, pattern in ipairs(KEPT_FOR_SNAPSHOTS) do
      read[id] = read[id] or path:find(pattern)
    end
    if not read[id] and not DECLARED_BY_THE_SPEC[path:match("_instance%.(%w+)")] then
      found[#found + 1] = "member " .. path
    end
  end
  for index, node in ipairs(declarations) do
    if node.kind == "RecordDecl" then
      local instance, after = node.text:match("struct ([%w_]+_instance) definition"), declarations[index + 1]
      local alias = after and after.kind == "TypedefDecl" and name_of(after)
      if instance or is_private(alias) then
        each_member(node, instance or alias, check_member)
      end
    elseif node.kind == "EnumDecl" then
      for _, constant in ipairs(node.children) do
        if is_private(name_of(constant)) and not constant.text:find(" referenced ") then
          found[#found + 1] = "constant " .. name_of(constant)
        end
      end
    elseif (node.kind == "FunctionDecl" or node.kind == "VarDecl") and node.text:find("' static") then
      if is_private(name_of(node)) and not (node.text:find(" used ") or node.text:find(" referenced ")) then
        found[#found + 1] = "static " .. name_of(node)
      end
    end
  end
  return found
end
