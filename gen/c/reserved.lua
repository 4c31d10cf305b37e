-- The names that C, C++ and their usual headers already use.

local list = require("base.list")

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

local MACROS = list.words([[
  NULL EOF WEOF BUFSIZ I NAN INFINITY NDEBUG CHAR_BIT DECIMAL_DIG CLOCKS_PER_SEC TIME_UTC errno stdin stdout stderr
  assert offsetof complex imaginary noreturn math_errhandling linux unix i386 sun L_tmpnam P_tmpdir
  st_atime st_mtime st_ctime sa_handler sa_sigaction si_pid si_uid si_value si_addr si_status h_addr h_errno s6_addr
  EDOM ERANGE EILSEQ EPERM ENOENT EINTR EIO EBADF EAGAIN ENOMEM EACCES EFAULT EBUSY EEXIST ENODEV EINVAL ENOSPC EPIPE
  ENOSYS ETIMEDOUT SIGABRT SIGALRM SIGFPE SIGHUP SIGILL SIGINT SIGKILL SIGPIPE SIGQUIT SIGSEGV SIGSTOP SIGTERM
  SIG_DFL SIG_ERR SIG_IGN EXIT_SUCCESS EXIT_FAILURE SEEK_SET SEEK_CUR SEEK_END HUGE_VAL HUGE_VALF HUGE_VALL
  CLOCK_REALTIME CLOCK_MONOTONIC TIMER_ABSTIME LC_ALL LC_TIME FP_NAN FP_ZERO FP_NORMAL FP_INFINITE
]])

local LIMITED = list.words([[
  CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG LLONG ULLONG SIZE SSIZE PTRDIFF WCHAR WINT SIG_ATOMIC RAND PATH NAME
  LINE FOPEN FILENAME TMP MB_CUR MB_LEN INTPTR UINTPTR INTMAX UINTMAX
]])

local TYPES = list.words([[
  size ssize ptrdiff wchar wint wctype wctrans mbstate max_align nullptr intptr uintptr intmax uintmax time clock
  clockid timer div ldiv lldiv imaxdiv fpos fenv fexcept float double sig_atomic sigset siginfo sigval sigevent stack
  mcontext ucontext pid uid gid id key mode dev ino off loff nlink blksize blkcnt fsblkcnt fsfilcnt fsid useconds
  suseconds locale socklen register daddr caddr quad u_quad error errno rsize idtype regex glob sem mqd nfds speed
  tcflag cc rlim pthread thrd mtx cnd tss cpu_set in_addr in_port sa_family iconv
]])

local FUNCTIONS = list.words([[
  sem_init sem_post mtx_init cnd_init mq_send va_start va_end va_arg va_copy va_list atomic_init atomic_load
  pthread_mutex_init pthread_cond_init timer_create timer_delete quick_exit aligned_alloc call_once
]])

---@param name string
---@return any
local function has_reserved_start(name)
  return (name:find("^U?INT[_%u]*%d+_[MC]") or name:find("^L?DBL_") or name:find("^FLT_") or name:find("^M_%u"))
    or (name:find("^_[_%u]") or name:find("^DETENT_")) ~= nil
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
  return (reserved.keywords[name] or MACROS[name] or FUNCTIONS[name] or LIMITED[limited])
    or name:find("^[UILDFM_]") ~= nil and has_reserved_start(name)
end

return reserved
