-- Parses a spec and, once each, the files that it imports.

local limits = require("base.limits")
local list = require("base.list")
local normalise = require("base.path").normalise
local notations = require("base.notations")
local parse = require("syntax.parser")
local source = require("base.source")

---@param name string
---@param importer string
---@param reader Reader
---@return string[]
local function candidates(name, importer, reader)
  local folders = name:sub(1, 1) == "/" and { "" } or list.join({ importer:match("^(.*)/") or "." }, reader.search)
  local paths = {}
  for _, folder in ipairs(folders) do
    paths[#paths + 1] = folder .. "/" .. name
    paths[#paths + 1] = not name:find("%.hsm$") and folder .. "/" .. name .. ".hsm" or nil
  end
  return paths
end

---@param path string
---@param reader Reader
---@param report Report
---@param is_chart? boolean
---@return AstFile[] files each after those that it imports
return function(path, reader, report, is_chart)
  local files, open, depth = {}, {}, 0
  local loaded = {} -- by content, so that a file reached by two paths counts once
  local load

  ---@return AstFile?
  local function import(node, importer)
    local tried = candidates(node.text, importer, reader)
    for _, candidate in ipairs(tried) do
      local bytes = reader.read(candidate)
      local key = bytes and candidate:match("[^/]*$") .. "\0" .. bytes
      if key and open[key] then
        report:add("cycle", node.span, "'%s' imports itself, directly or through other files", node.text)
        return nil
      elseif key and depth >= limits.import_depth then
        report:add("too-large", node.span, "imports may nest at most %d deep", limits.import_depth)
        return nil
      elseif key then
        return loaded[key]
          or load(reader.read(normalise(candidate)) == bytes and normalise(candidate) or candidate, bytes)
      end
    end
    report
      :add("missing-import", node.span, "cannot read '%s'", node.text)
      :help(("it is not at %s; add its folder with -I"):format(table.concat(list.map(tried, normalise), " or ")))
  end

  function load(file_path, bytes)
    local key = file_path:match("[^/]*$") .. "\0" .. bytes
    local notation = notations.of(file_path)
    local file
    if is_chart or notation then
      local charts = require("import")(file_path, bytes, notation, reader, report)
      file = table.remove(charts)
      for _, invoked in ipairs(charts) do
        files[#files + 1], invoked.imported = invoked, {}
      end
    else
      file = parse(source.new(file_path, bytes), report)
    end
    open[key], loaded[key], depth, file.imported = true, file, depth + 1, {}
    for _, node in ipairs(file.items) do
      if node.tag == "import" then
        file.imported[node] = import(node, file_path)
      end
    end
    open[key], depth = nil, depth - 1
    files[#files + 1] = file
    return file
  end

  load(path, assert(reader.read(path)))
  return files
end
