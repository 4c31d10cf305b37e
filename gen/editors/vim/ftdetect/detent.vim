" Recognises Detent's specs and scripts.

" Other tools use the ending .run too, so only a file with a spec beside or above it is taken.
function! s:DetectScript() abort
  for folder in getline(1) =~# '^#' ? [] : [expand('%:p:h'), expand('%:p:h:h')]
    if isdirectory(folder) && match(readdir(folder), '\C\.\%(hsm\|scxml\|puml\|plantuml\|mmd\)$') >= 0
      set filetype=detentscript
      return
    endif
  endfor
endfunction

" Vim would otherwise take .hsm for Hamster Classic, and .run for AMPL.
autocmd BufNewFile,BufRead *.hsm set filetype=detent
autocmd BufNewFile,BufRead *.run call s:DetectScript()
