-- The man page. All that it says of commands and options comes from the parser.

local list = require("base.list")
local version = require("base.version")

local ENVIRONMENT = {
  { "DETENT_PATH", "Folders to search for imports, with colons between them." },
  { "CC, CFLAGS", "The C compiler and its options, for the commands that run generated code." },
  { "NO_COLOR", "If not empty, diagnostics are plain unless --color always is given." },
  { "TMPDIR", "Where scratch folders go." },
  { "DETENT_DEBUG", "If set, an internal error shows its traceback." },
}

local FILES = {
  { "PREFIX/share/detent/runtime", "The runtime's headers, for the include path of a build with --no-runtime." },
  { "PREFIX/share/detent/runtime/detent.mk", "Rules for GNU Make." },
  { "PREFIX/share/cmake/Detent", "The package that find_package(Detent) loads." },
  { "PREFIX/share/pkgconfig/detent.pc", "The variables detent, runtimedir and makefile, for pkg-config." },
}

local STATUSES = {
  { "0", "Done." },
  { "1", "The input is wrong, or an expectation failed." },
  { "2", "The call is wrong." },
  { "3", "verify could not decide." },
  { "130", "Interrupted." },
}

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["\n"] = " " }

---@param text string
---@return string
local function escaped(text)
  return (text:gsub("[\\'\n-]", ESCAPES):gsub("^%.", "\\&."))
end

---@param text string
---@return string
local function bold(text)
  return "\\fB" .. escaped(text) .. "\\fR"
end

---@param item UsageItem
---@param names string[]
---@return string
local function label(item, names)
  local value = item.value and "\\fI" .. escaped((item.value:gsub("[<>]", ""))) .. "\\fR"
  return table.concat(list.join({ names[1] and table.concat(list.map(names, bold), ", ") }, { value }), " ")
end

---@param command Usage
---@return string
local function synopsis(command)
  local words = { bold("detent " .. command.name) }
  for _, option in ipairs(command.options) do
    words[#words + 1] = option.is_required and label(option, { option.names[1] }) or nil
  end
  words[#words + 1] = "[\\fIoptions\\fR]"
  for _, argument in ipairs(command.arguments) do
    local word = label(argument, {}) .. (argument.repeats and " ..." or "")
    words[#words + 1] = argument.is_required and word or "[" .. word .. "]"
  end
  return table.concat(words, " ")
end

---@param item UsageItem
---@return string
local function entry(item)
  local text = item.description
    .. (item.default and (" The default is %s."):format(item.default) or "")
    .. (item.repeats and item.names[1] and " It may be repeated." or "")
  return (".TP\n%s\n%s"):format(label(item, item.names), escaped(text))
end

---@param row string[] a term and its meaning
---@return string
local function definition(row)
  return (".TP\n%s\n%s"):format(bold(row[1]), escaped(row[2]))
end

---@param command Usage
---@return string
local function section(command)
  local options = list.filter(command.options, function(option)
    return option.names[1] ~= "-h"
  end)
  local head = { ".SS " .. command.name, synopsis(command), ".PP", escaped(command.description) }
  return table.concat(list.join(head, list.map(list.join(command.arguments, options), entry)), "\n")
end

---@param program Usage
---@return string roff
return function(program)
  local lines = list.join(
    {
      -- No date, so that equal sources give equal pages.
      ('.TH DETENT 1 "" "Detent %s" "User Commands"'):format(version),
      ".nh\n.ad l",
      ".SH NAME\ndetent \\- compile hierarchical state machines to C",
      ".SH SYNOPSIS",
      table.concat(list.map(program.commands, synopsis), "\n.br\n"),
      ".SH DESCRIPTION",
      escaped(program.description),
    },
    list.map(program.commands, function(command)
      return definition({ command.name, command.summary })
    end),
    { ".SH OPTIONS" },
    list.map(program.options, entry),
    { ".SH COMMANDS" },
    list.map(program.commands, section),
    { '.SH "EXIT STATUS"' },
    list.map(STATUSES, definition),
    { ".SH ENVIRONMENT" },
    list.map(ENVIRONMENT, definition),
    { ".SH FILES" },
    list.map(FILES, definition),
    { ".SH EXAMPLES\n.nf", escaped("detent build door.hsm -o door"), escaped("cc -Idoor door/*.c main.c"), ".fi" },
    { '.SH "SEE ALSO"', "The folder docs in the sources describes the language and the generated C." }
  )
  return table.concat(lines, "\n") .. "\n"
end
