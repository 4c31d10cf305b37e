-- The folders of gen/ form layers, and each may require only what this table allows.

local shell = require("support.shell")

-- Every folder may also require itself and `base`.
local FOLDERS = {
  base = { layer = 0, uses = "" },
  syntax = { layer = 1, uses = "" },
  model = { layer = 1, uses = "" },
  ir = { layer = 1, uses = "" },
  check = { layer = 2, uses = "syntax model" },
  format = { layer = 2, uses = "syntax" },
  import = { layer = 2, uses = "syntax" },
  lint = { layer = 2, uses = "model" },
  lower = { layer = 2, uses = "model ir" },
  step = { layer = 2, uses = "model ir" },
  opt = { layer = 2, uses = "ir" },
  interp = { layer = 2, uses = "model" },
  diagram = { layer = 2, uses = "model" },
  c = { layer = 2, uses = "ir" },
  package = { layer = 2, uses = "" },
  script = { layer = 3, uses = "syntax model interp" },
  view = { layer = 3, uses = "model" },
  verify = { layer = 3, uses = "syntax model ir lower step opt interp c" },
  link = { layer = 3, uses = "model" },
  against = { layer = 3, uses = "syntax ir c" },
  driver = { layer = 4, uses = "syntax ir c script" },
  explain = { layer = 4, uses = "syntax model interp script" },
  recording = { layer = 4, uses = "syntax model script link" },
  results = { layer = 5, uses = "script explain" },
  pipeline = {
    layer = 6,
    uses = "syntax model ir check format import lint lower step opt interp diagram c script view verify"
      .. " against link driver explain recording results",
  },
  lsp = { layer = 7, uses = "pipeline syntax model" },
  cli = { layer = 8, uses = "pipeline lsp" },
}
-- What single files may require besides; docs/architecture.md gives the reasons.
local EXCEPTIONS = {
  ["gen/cli/install.lua"] = "package",
  ["gen/cli/support/spin.lua"] = "verify",
  ["gen/cli/verify.lua"] = "verify",
}
local LIBRARIES = { lpeg = true, argparse = true, lxp = true }

local function required_folders(text)
  return text:gsub("%-%-[^\n]*", ""):gmatch("%f[%w_]require%s*[(,]?%s*[\"']([%w_]+)")
end

local function may_require(folder, other)
  return other == folder or other == "base" or (" " .. FOLDERS[folder].uses .. " "):find(" " .. other .. " ") ~= nil
end

describe("the layers of gen/", function()
  it("point only downwards", function()
    for name, folder in pairs(FOLDERS) do
      for used in folder.uses:gmatch("%S+") do
        assert(FOLDERS[used].layer < folder.layer, name .. " may not use " .. used)
      end
    end
  end)

  it("are kept by every require", function()
    local seen, broken = 0, {}
    -- Like gen/detent, the single executable's two programs stand above every layer.
    local paths = shell.must("find gen -mindepth 2 -name '*.lua' ! -path 'gen/package/single/*' | sort")
    for path in paths:gmatch("[^\n]+") do
      local folder = path:match("^gen/([^/]+)")
      assert(FOLDERS[folder], path .. " is in no layer")
      for other in required_folders(shell.read(path)) do
        seen = seen + 1
        if not LIBRARIES[other] and not may_require(folder, other) and EXCEPTIONS[path] ~= other then
          broken[#broken + 1] = path .. " requires " .. other
        end
      end
    end
    assert.is_true(seen > 0)
    assert.same({}, broken)
  end)
end)
