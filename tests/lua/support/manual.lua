-- Reads the README and docs/, for tests that do what a page says.
--
-- manual_references_spec.lua learns which blocks are tested from the text of the tests. So write the arguments of
-- `manual.page`, `manual.blocks` and `shown` as literals, and call what `manual.page` answers `shown`.

local shell = require("support.shell")

local manual = {}

function manual.pages()
  local pages = {}
  for page in shell.must("ls README.md docs/*.md"):gmatch("[^\n]+") do
    pages[#pages + 1] = page
  end
  return pages
end

--- Splits a page into its fenced `blocks`, its `headings` and the remaining `prose`. A block has its `text`, `line`,
--- `language`, the `remark` after that, the `heading` above it, and its `number` among those of its language there.
function manual.parse(text)
  local blocks, headings, prose, counts, open, line_number = {}, {}, {}, {}, nil, 0
  for line in text:gmatch("([^\n]*)\n") do
    line_number = line_number + 1
    local language, remark = line:match("^%s*```(%S*) ?(.*)")
    if open and language then
      blocks[#blocks + 1], open = open, nil
    elseif open then
      open.text = open.text .. line .. "\n"
    elseif language then
      counts[language] = (counts[language] or 0) + 1
      open = { text = "", line = line_number, language = language, remark = remark }
      open.heading, open.number = headings[#headings], counts[language]
    else
      prose[#prose + 1] = line
      if line:find("^#+ ") then
        headings[#headings + 1], counts = line:match("^#+ (.*)"), {}
      end
    end
  end
  assert(not open, "a block is not closed")
  return { blocks = blocks, headings = headings, prose = table.concat(prose, "\n") }
end

--- For a test that plays a whole page.
function manual.blocks(page)
  return manual.parse(shell.read(page)).blocks
end

--- Answers a function that gives the text of the first, or the `number`th, block of a language under a heading.
function manual.page(page)
  local blocks = manual.blocks(page)
  return function(heading, language, number)
    for _, block in ipairs(blocks) do
      if block.heading == heading and block.language == language and block.number == (number or 1) then
        return block.text
      end
    end
    error(("%s has no %s block %d under '%s'"):format(page, language, number or 1, heading))
  end
end

--- Runs each `$ ` line of a console block with `run`, which answers a status and the output. Fails unless the
--- transcript is the block, in which "..." stands for anything. Answers the last status, output and command.
function manual.replay(block, run)
  local transcript, status, output, last = "", nil, nil, nil
  for command in ("\n" .. block):gmatch("\n%$ ([^\n]*)") do
    assert((status or 0) == 0, transcript)
    status, output = run(command)
    transcript, last = ("%s$ %s\n%s"):format(transcript, command, output), command
  end
  local pattern = block:gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", ".-")
  if not transcript:find("^" .. pattern .. "$") then
    error(("the manual shows:\n%s\nbut this happened:\n%s"):format(block, transcript), 2)
  end
  return status, output, last
end

return manual
