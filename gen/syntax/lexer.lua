-- Splits a source into tokens with LPeg. Comments are set aside; a token knows if a line break precedes it.
-- What cannot be read is reported and replaced by the likeliest meaning, so that parsing can go on.

local limits = require("base.limits")
local literals = require("syntax.literals")
local lpeg = require("lpeg")

---@class Token: Span
---@field kind string "name", "integer", "float", "duration", "string", "comment", "end", or an operator's text
---@field text string
---@field starts_line boolean
---@field value any
---@field suffix string
---@field unit string

local P, R, S, C, Cc, Cp = lpeg.P, lpeg.R, lpeg.S, lpeg.C, lpeg.Cc, lpeg.Cp

local letter, digit = R("az", "AZ") + "_", R("09")
local rest_of_line = (1 - P("\n")) ^ 0
local exponent = S("eE") * S("+-")
local point = P(".") - ".."
local hex_number = "0" * S("xX") * (S("pP") * S("+-") + letter + digit + point) ^ 0
local number = hex_number + point ^ -1 * digit * (exponent + letter + digit + point) ^ 0

---@param quote string
local function quoted(quote)
  return quote * ("\\" * (1 - P("\n")) + (1 - S(quote .. "\n"))) ^ 0 * quote
end

local operator = P("->") + ".." + "&&" + "||" + (P("<<") + ">>" + S("+-*/%&|^<>=!")) * P("=") ^ -1 + S("{}()[],;:.?~")
local curly_quote = "\226\128" * S("\152\153\156\157\158")
local windows_quotes = "\147" * (1 - S("\148\n")) ^ 0 * "\148"
local odd_space = P("\194\160") + "\226\128" * (R("\128\139") + "\175") + "\227\128\128" + "\239\187\191"
local dash = "\226\128" * S("\147\148")
local other_arrow = P("=>") + "-" * P("-") ^ 1 * ">" + "\226\134\146" + dash * ">"

-- The first that matches wins.
local KINDS = {
  { "name", letter * (letter + digit) ^ 0 },
  { "comment", "//" * rest_of_line + "/*" * (1 - P("*/")) ^ 0 * "*/" },
  { "open comment", "/*" * P(1) ^ 0 },
  { "number", number },
  { "other arrow", other_arrow },
  { "operator", operator },
  { "string", quoted('"') },
  { "character", quoted("'") },
  { "open string", '"' * rest_of_line },
  { "hash", "#" * rest_of_line },
  { "curly quotes", curly_quote * (1 - curly_quote - "\n") ^ 0 * curly_quote ^ -1 + windows_quotes },
  { "odd space", odd_space + "\160" },
  { "colour code", "\27[" * (digit + ";") ^ 0 * letter },
  { "stray", 1 * R("\128\191") ^ 0 },
  { "end", P(true) },
}

local any_kind = P(false)
for _, kind in ipairs(KINDS) do
  any_kind = any_kind + C(kind[2]) * Cc(kind[1])
end
local blank = S(" \t\f\v")
local TOKEN = blank ^ 0 * ("\n" * (blank + "\n") ^ 0 * Cc(true) + Cc(false)) * Cp() * any_kind

---Each finishes a token of its kind, and answers false to drop it.
---@type table<string, fun(token: Token, complain: fun(name: string, message: string?, fix: string?)): boolean?>
local FINISH = {
  operator = function(token)
    token.kind = token.text
  end,
  number = function(token, complain)
    complain("bad-literal", literals.number(token))
  end,
  string = function(token, complain)
    local text, problem = literals.unescape(token.text:sub(2, -2))
    token.value = text
    complain("bad-literal", problem or text:find("\0", 1, true) and "a string cannot hold a zero byte" or nil)
  end,
  character = function(token, complain)
    local text, problem = literals.unescape(token.text:sub(2, -2))
    if #text == 1 then
      token.kind, token.value, token.suffix = "integer", text:byte(), ""
    else
      token.kind, token.value = "string", text
      complain("bad-literal", problem or "single quotes hold one character", 'write text in double quotes: "..."')
    end
  end,
  ["open comment"] = function(_, complain)
    complain("unterminated", "this comment never ends", "close it with */")
    return false
  end,
  ["open string"] = function(token, complain)
    complain("unterminated", "this string does not end on its line", 'close it with "')
    token.kind, token.value = "string", token.text:sub(2)
  end,
  ["other arrow"] = function(token, complain)
    complain("other-notation", ("'%s' is not an arrow here"):format(token.text), "write '->'")
    token.kind = "->"
  end,
  hash = function(token, complain)
    local fix = token.text:find("^#%s*include") and 'write include "file.h", without the #'
      or token.text:find("^#%s*define") and "write const NAME: TYPE = VALUE"
    complain("other-notation", "'#' starts neither a comment nor a directive", fix or "start a comment with '//'")
    return false
  end,
  ["curly quotes"] = function(token, complain)
    complain("other-notation", "these are curly quotes", 'write straight quotes: "..."')
    token.kind, token.value = "string", token.text
  end,
  ["odd space"] = function(token, complain)
    local code = #token.text == 1 and token.text:byte() or utf8.codepoint(token.text)
    local what = code == 0xA0 and "a non-breaking space" or "an invisible character"
    complain("bad-character", ("this is %s (U+%04X)"):format(what, code), "replace it with a plain space")
    return false
  end,
  ["colour code"] = function(_, complain)
    complain("bad-character", "this is a terminal's colour code", "remove it, or save the text again without colours")
    return false
  end,
  stray = function(token, complain)
    local text = token.text
    local shown = text:find("^[!-~]$") and ("'%s'"):format(text)
      or utf8.len(text) and ("U+%04X"):format(utf8.codepoint(text))
      or ("byte 0x%02X"):format(text:byte())
    local fix = text:byte() > 127
      and "outside quotes and comments, a spec is ASCII; state and event names may be quoted"
    complain("bad-character", "unexpected character " .. shown, fix or nil)
    return false
  end,
}

---@param source Source
---@param report Report
---@return boolean
local function is_readable(source, report)
  local text = source.text
  if #text > limits.file_bytes then
    report:add("too-large", source:span(1), "a file may hold at most %d MiB", limits.file_bytes >> 20)
  elseif text:find("^\255\254") or text:find("^\254\255") or text:find("^.?\0.\0") or text:find("^\0\0") then
    report:add("encoding", source:span(1), "this file is UTF-16 or UTF-32"):help("save it as UTF-8")
  else
    return true
  end
  return false
end

---@param source Source
---@param report Report
---@return Token[] tokens the last has the kind "end"
---@return Token[] comments
return function(source, report)
  local text = is_readable(source, report) and source.text or ""
  local tokens, comments, position, starts_line = {}, {}, report:is_full() and #text + 1 or 1, true
  -- A token that is like an earlier one holds only its place, and inherits the rest.
  local earlier = { [true] = {}, [false] = {} }
  local token, faulty ---@type Token, Token?
  local function complain(name, message, fix)
    if message then
      report:add(name, token, "%s", message):help(fix)
      faulty, position = token, report:is_full() and #text + 1 or position
    end
  end
  repeat
    local is_after_break, from, spelling, kind = TOKEN:match(text, position)
    position, starts_line = from + #spelling, starts_line or is_after_break
    local like = earlier[starts_line][spelling]
    token = like and setmetatable({ from = from, to = position - 1 }, like)
      or { kind = kind, text = spelling, source = source, from = from, to = position - 1, starts_line = starts_line }
    if kind == "comment" then
      comments[#comments + 1] = token
      starts_line = starts_line or spelling:find("\n", 1, true) ~= nil
    elseif like or not FINISH[kind] or FINISH[kind](token, complain) ~= false then
      earlier[starts_line][spelling] = like or token ~= faulty and { __index = token }
      tokens[#tokens + 1], starts_line = token, false
    end
    if kind ~= "end" and #tokens + #comments > limits.tokens then
      complain("too-large", ("a file may hold at most %d words, signs and comments"):format(limits.tokens))
      return { { kind = "end", text = "", source = source, from = from, to = from, starts_line = true } }, {}
    end
  until kind == "end"
  return tokens, comments
end
