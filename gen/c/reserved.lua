-- The names that C, C++ and their usual headers already use.

local list = require("base.list")
local macros = require("c.macros")

local reserved = {}

---Words that cannot name anything, not even a member.
reserved.keywords = list.words([[
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
  concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete
  do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable
  namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
  requires restrict return short signed sizeof static static_assert static_cast struct switch template this
  thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile
  wchar_t while xor xor_eq
]])

local LIMITED = list.words([[
  CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG LLONG ULLONG SIZE SSIZE PTRDIFF WCHAR WINT SIG_ATOMIC RAND PATH NAME
  LINE FOPEN FILENAME TMP MB_CUR MB_LEN INTPTR UINTPTR INTMAX UINTMAX
]])

local TYPES = list.words([[
  blkcnt blkcnt64 blksize caddr cc clock clockid cnd comparison_fn cookie_close_function cookie_io_functions
  cookie_read_function cookie_seek_function cookie_write_function cpu_set daddr dev div double errno error femode fenv
  fexcept float fpos fpos64 fpregset fsblkcnt fsblkcnt64 fsfilcnt fsfilcnt64 fsid gid glob greg gregset iconv id idtype
  imaxdiv in_addr in_port ino ino64 intmax intptr key ldiv lldiv locale loff max_align mbstate mcontext mode mqd mtx
  nfds nlink nullptr off off64 pid pthread ptrdiff quad regex register rlim rsize sa_family sem sig sig_atomic sigevent
  sighandler siginfo sigset sigval size socklen speed ssize stack suseconds tcflag thrd time timer tss u_quad ucontext
  uid uintmax uintptr useconds wchar wctrans wctype wint
]])

---Those functions whose names a machine's own calls could come to have.
reserved.functions = list.words([[
  aligned_alloc ar_request ar_result atomic_init atomic_load call_once cnd_init dlfo_map_start inet6_opt_init
  inet6_option_init inet6_rth_init l_start mq_send mtx_init pthread_attr_init pthread_barrier_init
  pthread_barrierattr_init pthread_cond_init pthread_condattr_init pthread_mutex_init pthread_mutexattr_init
  pthread_rwlock_init pthread_rwlockattr_init pthread_spin_init quick_exit sem_init sem_post tcp_ca_state tcpi_ca_state
  tcpi_state timer_create timer_delete va_arg va_copy va_end va_list va_start
]])

---@param name string
---@return any
local function has_reserved_start(name)
  return name:find("^U?INT[_%u]*%d+_[MC]%u?%u?$")
    or name:find("^PRI[diouxX]%u*%d*$") and name:find("[%l%d]")
    or name:find("^SCN[dioux]")
    or name:find("^_[_%u]")
    or name:find("^DETENT_")
end

---Whether the name is a keyword, a macro or a type of a standard header.
---@param name string
---@return any
function reserved.is_taken(name)
  local stem = name:sub(-2) == "_t" and name:sub(1, -3)
  if stem then
    return TYPES[stem] or reserved.keywords[name] or stem:find("^u?_?int[_%l]*%d+$") or stem:find("^pthread_") or false
  end
  local ending = name:sub(-4)
  local limited = (ending == "_MAX" or ending == "_MIN") and name:sub(1, -5)
  return (reserved.keywords[name] or macros[name] or reserved.functions[name] or LIMITED[limited])
    or name:find("^[UIDPS_]") ~= nil and has_reserved_start(name)
end

-- Compilers know these functions without a header, and object to any other signature. Each is a result and then
-- parameters: i int, l a 64-bit integer, z size_t, f float, d double, s string, p pointer, v void, ? none of ours.
local BUILT_IN = {
  dd = [[acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor lgamma log log10 log1p
    log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc]],
  ddd = "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
  dddd = "fma",
  ddi = "ldexp scalbn",
  id = "ilogb",
  ld = "llrint llround lrint lround",
  ds = "nan",
  ii = [[abs ffs isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper
    isxdigit putchar toascii tolower toupper]],
  ll = "imaxabs labs llabs",
  is = "puts",
  iss = "strcasecmp strcmp",
  issz = "strncasecmp strncmp",
  zs = "strlen",
  zss = "strcspn strspn",
  i = "fork",
  v = "abort",
  vi = "exit _exit",
  vp = "free",
  pz = "alloca malloc",
  pzz = "calloc",
  ppz = "realloc",
  ppiz = "memset",
  ["?"] = [[bcmp bcopy bzero cabs carg cimag conj creal fprintf fputc fputs frexp fscanf fwrite index memchr memcmp
    isinf isnan memcpy memmove modf printf putc rindex scanf snprintf sprintf sscanf strcat strchr strcpy strdup
    strftime strncat strncpy strrchr strstr vprintf]],
}

local signature_of = {}
for signature, functions in pairs(BUILT_IN) do
  for name in functions:gmatch("%S+") do
    signature_of[name] = signature
    if signature:find("d") then
      signature_of[name .. "f"] = signature:gsub("d", "f")
    end
  end
end

local LETTERS = { void = "v", str = "s", ptr = "p" }

---@param type Type
---@return string
local function letter_of(type)
  if type.kind == "int" and type.bits >= 32 then
    return not type.signed and "z" or type.bits == 32 and "i" or "l"
  end
  return type.kind == "float" and (type.bits == 32 and "f" or "d") or LETTERS[type.kind] or "-"
end

---@param name string
---@return string? signature if compilers have a function of this name built in
function reserved.library_signature(name)
  return signature_of[name]
end

---Whether declaring this extern would contradict a function of the C library that compilers have built in.
---@param callee Function
---@return boolean
function reserved.contradicts_library(callee)
  local signature = letter_of(callee.type)
  for _, param in ipairs(callee.params) do
    signature = signature .. letter_of(param.type)
  end
  return signature ~= (reserved.library_signature(callee.name) or signature)
end

return reserved
