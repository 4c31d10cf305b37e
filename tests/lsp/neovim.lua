-- Runs inside Neovim, which has the set-up of docs/editors.md and starts in an empty folder.
-- luacheck: read globals vim
---@diagnostic disable: undefined-global

local function wait_for(what, is_done)
  assert(vim.wait(60000, is_done, 10), "waited in vain for " .. what)
end

local function expect(expected, found)
  assert(vim.deep_equal(expected, found), ("expected %s, found %s"):format(vim.inspect(expected), vim.inspect(found)))
end

local function go_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, pattern)
end

local function ask(method, params)
  params = vim.tbl_extend("force", vim.lsp.util.make_position_params(), params or {})
  local _, response = next((assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))))
  return assert(response.result, vim.inspect(response))
end

local function diagnostic_codes(wanted)
  wait_for("the diagnostics " .. wanted, function()
    return table.concat(vim.tbl_map(function(item)
      return item.code
    end, vim.diagnostic.get(0))) == wanted
  end)
end

local function session()
  vim.fn.writefile({ "const top: u8 = 3 // The most.", "state rest() { state deep }" }, "my lib.hsm")
  vim.fn.writefile({
    'import "my lib"',
    "machine m {",
    "  event go",
    "  var n: u8",
    '  state "é😀" { on go if n < top do { n += 1 } -> idel }',
    '  state idle = rest() { on go -> "é😀" }',
    "}",
  }, "m.hsm")
  vim.cmd("edit m.hsm")
  diagnostic_codes("E201")
  go_to("idel")
  local cursor, found = vim.api.nvim_win_get_cursor(0), vim.diagnostic.get(0)[1]
  expect({ cursor[1] - 1, cursor[2] }, { found.lnum, found.col })

  local fix = ask("codeAction", { range = vim.lsp.util.make_range_params().range, context = { diagnostics = {} } })[1]
  vim.lsp.util.apply_workspace_edit(fix.edit, "utf-16")
  diagnostic_codes("")

  go_to([[-> \zsidle]])
  vim.cmd("normal! ea.")
  diagnostic_codes("E105")
  local after_dot = vim.lsp.util.make_position_params().position
  after_dot.character = after_dot.character + 1
  expect("deep", ask("completion", { position = after_dot })[1].label)
  vim.cmd("normal! x")
  diagnostic_codes("")

  expect("m", ask("documentSymbol")[1].name)
  go_to("top")
  assert(ask("hover").contents.value:find("The most.", 1, true))
  expect(2, #ask("references", { context = { includeDeclaration = true } }))
  vim.lsp.buf.rename("most")
  wait_for("the rename", function()
    return vim.fn.getline(5):find("n < most do")
  end)
  -- Neovim holds back a buffer's changes for a moment, unless it has a request about that buffer.
  vim.api.nvim_buf_call(vim.fn.bufnr("my lib.hsm"), function()
    expect("most", ask("documentSymbol")[1].name)
  end)
  vim.lsp.buf.formatting_sync(nil, 60000)
  go_to([[^    on go if n < \zsmost]])
  vim.cmd("normal gd")
  wait_for("the jump", function()
    return vim.fn.expand("%:t") == "my lib.hsm"
  end)
  expect({ "const most: u8 = 3 // The most.", 7 }, { vim.fn.getline("."), vim.fn.col(".") })
  expect(1, #vim.lsp.get_active_clients())
end

local ok, problem = pcall(session)
io.stdout:write(ok and "Neovim and the language server agree\n" or problem .. "\n")
vim.cmd(ok and "qall!" or "cquit")
