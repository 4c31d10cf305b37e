" Indents Detent's specs as `detent fmt` does: one step for a block or the rows of an array, two for the rest of an item.

if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=DetentIndent(v:lnum) indentkeys=0{,0},0),0],!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! s:InComment(number) abort
  return getline(a:number) !~# '^\s*/[/*]' && synIDattr(synID(a:number, 1, 1), 'name') ==# 'detentComment'
endfunction

" A line without its comments, and with its literals emptied.
function! s:Code(number) abort
  let text = s:InComment(a:number) ? '/*' . getline(a:number) : getline(a:number)
  let literal = '"\%(\\.\|[^"\\]\)*"\|''\%(\\.\|[^''\\]\)*'''
  return trim(substitute(text, '\(' . literal . '\)\|//.*\|/\*.\{-}\%(\*/\|$\)', {m -> m[1] ==# '' ? '' : '""'}, 'g'))
endfunction

function! s:CodeAbove(number) abort
  let above = prevnonblank(a:number - 1)
  while above > 0 && s:Code(above) ==# ''
    let above = prevnonblank(above - 1)
  endwhile
  return above
endfunction

" Whether a line ends directly inside the brackets of an array, or the braces of an enum or a struct.
function! s:InList(number) abort
  call cursor(a:number, col([a:number, '$']))
  let is_text = 'synIDattr(synID(line("."), col("."), 1), "name") =~# "Comment\\|String\\|Character\\|Label"'
  let [line, column] = searchpairpos('[[({]', '', '[])}]', 'bnW', is_text)
  let sign = getline(line)[column - 1]
  return sign ==# '[' || sign ==# '{' && s:Code(line) =~# '^\%(enum\|\%(extern\s\+\)\=struct\)\>'
endfunction

" Whether the item goes on after this line. A comma between elements, members or fields does not count.
function! s:CarriesOn(number) abort
  let code = s:Code(a:number)
  if code =~# ',$'
    return !s:InList(a:number)
  endif
  return code =~# '\%([-+*/%&|^<>=?:(]\|\.\@1<!\<\%(and\|or\|not\)\)$' && code !~# '\<on\s*\*$'
endfunction

function! DetentIndent(number) abort
  if s:InComment(a:number)
    return -1
  endif
  let above = s:CodeAbove(a:number)
  let first = above
  while first > 0 && s:CarriesOn(s:CodeAbove(first))
    let first = s:CodeAbove(first)
  endwhile
  let code = s:Code(a:number)
  let steps = code =~# '^)' ? 0 : s:CarriesOn(above) ? 2 : (s:Code(above) =~# '[[{]$') - (code =~# '^[]}]')
  return above == 0 ? 0 : max([0, indent(first) + steps * shiftwidth()])
endfunction
