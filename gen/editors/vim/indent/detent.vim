" Indents Detent's specs as `detent fmt` does: one step for a block, two for the rest of an item.

if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=DetentIndent(v:lnum) indentkeys=0{,0},0),!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

let s:member = '^\w\+\%(\s\+was\s\+\w\+\)*,$'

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

" Whether the item goes on after this line. A comma between the members of an enum does not count.
function! s:CarriesOn(number) abort
  let code = s:Code(a:number)
  if code =~# s:member
    let above = s:CodeAbove(a:number)
    while s:Code(above) =~# s:member
      let above = s:CodeAbove(above)
    endwhile
    return s:Code(above) !~# '^enum\>.*{$'
  endif
  return code =~# '\%([-+*/%&|^<>=?:,(]\|\<and\|\<or\|\<not\)$' && code !~# '\<on\s*\*$'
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
  let steps = code =~# '^)' ? 0 : s:CarriesOn(above) ? 2 : (s:Code(above) =~# '{$') - (code =~# '^}')
  return above == 0 ? 0 : max([0, indent(first) + steps * shiftwidth()])
endfunction
