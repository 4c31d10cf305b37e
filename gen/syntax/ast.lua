-- The shapes of the syntax tree. Every node has a `tag` and a `span`; lists keep the order written.
-- Comments are kept beside the tree, in the order of the file.

---@class Name
---@field text string without quotes
---@field span Span
---@field was? Name[] where it is declared: its old names
---@field value? Ast of an enum's member
---@field is_provisional? boolean an importer may still change its text

---@class TypeName
---@field text string
---@field pointee? string of `ptr "..."`
---@field target? Name of `ptr NAME`
---@field lengths? Ast[] of an array, the outermost first
---@field span Span

---@class AstParam
---@field name Name
---@field type TypeName
---@field range? AstRange

---@class AstInterval
---@field span Span
---@field low Ast
---@field high? Ast

---@class AstRange
---@field span Span
---@field is_set boolean it is written in braces
---@field parts AstInterval[]

---@class AstTarget
---@field span Span
---@field mode? "reenter"|"push"|"return"
---@field how? How
---@field names Name[]

---@class Ast
---@field tag string
---@field span Span
---@field name Name
---@field names Name[]
---@field text string
---@field kind? string
---@field label? string
---@field label_name? Name the label of a row or a tree's node, with its place and its old names
---@field type TypeName
---@field params AstParam[]
---@field items Ast[]
---@field value any an expression, or what a literal stands for
---@field body Ast[]
---@field op string
---@field left Ast
---@field right Ast
---@field condition Ast
---@field args Ast[]
---@field use? Ast
---@field result? "success"|"failure"
---@field deep? boolean
---@field host? boolean
---@field is_const? boolean
---@field is_scoped? boolean
---@field carries? boolean
---@field continues? boolean
---@field range? AstRange
---@field readable? Name[]
---@field applies Name[]
---@field blocks Name[]
---@field duration? Ast
---@field mode "once"|"repeat"
---@field work Ast
---@field completes? boolean
---@field bindings { name: Name, value: Ast }[]
---@field call Ast
---@field cancel? Ast
---@field trigger string
---@field guard? Ast
---@field target? AstTarget
---@field branches { condition: Ast, body: Ast[] }[]
---@field otherwise? Ast[]
---@field how? How
---@field delay? Ast
---@field member Name
---@field index Ast
---@field place Ast
---@field is_extern? boolean
---@field machine Name
---@field count? Ast
---@field is_spawned? boolean
---@field quote? string[] the code that a hook stands for, from the `// >` comments above it
---@field notes? string[] of any item that was imported, to be printed as comments
---@field suffix string
---@field unit "us"|"ms"|"s"

---@class AstFile
---@field imported? table<Ast, AstFile> what each `import` was found to be
---@field source Source
---@field items Ast[]
---@field comments Token[]
---@field spellings? Spellings of a file in another notation
---@field tokens? Token[] unless the tree was made from another notation

local ast = {}

-- The fields of each node; those with "?" may be absent.
local SHAPES = {
  -- In a file
  import = "text",
  include = "text",
  machine = "name items kind?",
  template = "name params items kind?",

  -- In a file or a machine
  const = "name type value is_extern?",
  tunable = "name type value range?", -- `param`
  struct = "name params text?", -- its fields, and the C type of an extern one
  ["function"] = "name params type body",
  enum = "name names",
  hook = "name params type? range? is_const? quote?",
  extern = "name params type? range?",
  condition = "name value params?",

  -- In a machine
  action = "name params body",
  events = "items",
  event = "name applies params?",
  outputs = "items",
  output = "name params?",
  owns = "name machine bindings count? is_spawned?", -- `member`
  input = "names",
  authority = "names",
  status = "name blocks duration? condition? host?",
  clock = "name carries?",
  limit = "name value",

  -- In a machine or a state
  state = "name items kind? use? is_scoped?",
  final = "name items result?",
  history = "name deep? body? names?",
  var = "name type value? readable? host? range?",
  initial = "names body?",
  utility = "value",
  rank = "value",
  invariant = "value",
  reachable = "value",
  enter = "body",
  exit = "body",
  discard = "body",
  update = "body label?",
  work = "mode work label? completes?",
  exposes = "result name",
  map = "names name",
  defer = "names",
  any = "items",
  row = "trigger label? label_name? names? value? result? guard? body? target? continues?", -- `on *` has no names

  -- Work
  task = "call cancel? label_name?",
  hosted = "name bindings",
  tree = "work",
  sequence = "items label_name?",
  selector = "items label_name?",
  invert = "work label_name?",
  check = "value label_name?",
  wait = "value label_name?",

  -- Statements; a call and a var are such too
  assign = "place op value", -- op is "=", "+=", ...
  ["for"] = "name left right body",
  ["return"] = "value?",
  branch = "branches otherwise?",
  raise = "name args? delay?",
  emit = "name args?",
  send = "name member index? args?", -- the member, and its event
  spawn = "name bindings",
  cancel = "name",
  request = "name how?",
  apply = "name duration?",
  clear = "name",

  -- Expressions; a literal's text is its spelling
  integer = "text value suffix", -- a character is one too
  float = "text value suffix",
  duration = "text unit",
  string = "value",
  boolean = "value",
  null = "",
  elapsed = "",
  name = "name",
  member = "value member",
  element = "value index",
  array = "args",
  named = "name value", -- an argument that names a field
  active = "name? value?", -- a value if it has an index: `in(seats[i].eating)`
  call = "name args",
  cast = "type value",
  group = "value", -- parentheses
  unary = "op value", -- "!" is read as "not"
  binary = "op left right", -- "&&" and "||" are read as "and" and "or"
  choice = "condition left right",
}

---How tightly each binary operator binds, as in C.
---@type table<string, integer>
ast.precedence = {}
for level, operators in ipairs({ "or", "and", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %" }) do
  for operator in operators:gmatch("%S+") do
    ast.precedence[operator] = level
  end
end

---@type table<string, table<string, boolean>> for each tag, whether each field is required
local FIELDS = {}
for tag, shape in pairs(SHAPES) do
  FIELDS[tag] = {}
  for field, optional in shape:gmatch("([%w_]+)(%??)") do
    FIELDS[tag][field] = optional == ""
  end
end

---Makes `fields` a node, after checking them against the tag's shape. The parser leaves that to its tests.
---@param tag string
---@param span Span
---@param fields table
---@return Ast
function ast.node(tag, span, fields)
  local shape = assert(FIELDS[tag], tag)
  for field in pairs(fields) do
    if shape[field] == nil then
      error(("'%s' has no field '%s'"):format(tag, field))
    end
  end
  for field, required in pairs(shape) do
    if required and fields[field] == nil then
      error(("'%s' lacks its '%s'"):format(tag, field))
    end
  end
  fields.tag, fields.span = tag, span
  return fields
end

return ast
