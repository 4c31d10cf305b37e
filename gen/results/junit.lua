-- Test results as JUnit XML. It has no times or dates, so equal results give equal bytes.

local list = require("base.list")
local source = require("base.source")
local writer = require("base.writer")

---@class TestResult
---@field name string
---@field verdict "passed"|"failed"|"broken"
---@field message string one line
---@field details? string

---@class TestSuite
---@field name string
---@field results TestResult[]
---@field output? string

local junit = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---XML has no way to write most control characters, U+FFFE or U+FFFF, not even as references.
---@param text string
---@return string
local function escaped(text)
  local legal = source.repaired(text):gsub("[\0-\8\11-\31]", "?"):gsub("\239\191[\190\191]", "?")
  return (legal:gsub('[&<>"]', ENTITIES))
end

---@param results TestResult[]
---@return string
local function counts(results)
  local by_verdict = { passed = 0, failed = 0, broken = 0 }
  for _, result in ipairs(results) do
    by_verdict[result.verdict] = by_verdict[result.verdict] + 1
  end
  return ('tests="%d" failures="%d" errors="%d"'):format(#results, by_verdict.failed, by_verdict.broken)
end

local OPENING = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="detent" '
local ELEMENTS = { failed = "failure", broken = "error" }

---@param content string
---@return boolean is_report whether it is a JUnit report, which may be replaced
function junit.is_report(content)
  return content:sub(1, 1000):find("<testsuite") ~= nil
end

---@param suites TestSuite[]
---@return string
function junit.document(suites)
  local out, all = writer.new(), {}
  for _, suite in ipairs(suites) do
    list.extend(all, suite.results)
  end
  out:open("%s%s>", OPENING, counts(all))
  for _, suite in ipairs(suites) do
    out:open('<testsuite name="%s" %s>', escaped(suite.name), counts(suite.results))
    for _, result in ipairs(suite.results) do
      local head = ('<testcase classname="%s" name="%s"'):format(escaped(suite.name), escaped(result.name))
      local element = ELEMENTS[result.verdict]
      if element then
        out:open("%s>", head)
        out:line('<%s message="%s">%s</%s>', element, escaped(result.message), escaped(result.details or ""), element)
        out:close("</testcase>")
      else
        out:line("%s/>", head)
      end
    end
    if suite.output then
      out:line("<system-out>%s</system-out>", escaped(suite.output))
    end
    out:close("</testsuite>")
  end
  out:close("</testsuites>")
  return out:result()
end

return junit
