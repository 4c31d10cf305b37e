" Highlights Detent's scripts. A word is a command only where one starts.

if exists('b:current_syntax')
  finish
endif

syntax case match
syntax match detentscriptNumber /\%(\<\|\.\)\d\%([eEpP][+-]\|\w\|\.\)*/
syntax match detentscriptString /"\%(\\.\|[^"\\]\)*"\|'\%(\\.\|[^'\\]\)*'/
syntax keyword detentscriptConstant true false null elapsed
syntax keyword detentscriptOperator and or not in
" A field's name may be any word.
syntax match detentscriptField /\.\h\w*/

let s:start = '\%(\%(^\|[{;]\)\s*\)\@<='
execute 'syntax match detentscriptCommand /' . s:start
      \ . '\%(host\%(\s\+\h\w*\)\=\|set\|stub\|send\|input\|tick\|seed\|fault\|apply\|clear\|authority\|init\|start\|stop\|restore\|reload\|keep\%(\s\+outputs\)\=\|take\)\>/'
execute 'syntax match detentscriptCommand /' . s:start
      \ . 'request\>\%(\s\+\%(restart\|resume\|utilize\|randomize\)\ze\s\+["[:alpha:]_]\)\=/'
execute 'syntax match detentscriptCommand /' . s:start . 'expect\>/ skipwhite nextgroup=detentscriptSubject'
syntax match detentscriptSubject /\%(active\|trace\|fired\|emitted\)\>\%(\s*[=!<>.]\)\@!/ contained
syntax match detentscriptSubject /\%(outcome\|result\)\ze\s\+\h/ contained skipwhite nextgroup=detentscriptVerdict
syntax keyword detentscriptVerdict contained handled ignored blocked deferred queued full running success failure faulted

syntax region detentscriptComment start=+//+ end=/$/ contains=@Spell
syntax region detentscriptComment start=+/\*+ end=+\*/+ contains=@Spell

highlight default link detentscriptCommand Statement
highlight default link detentscriptComment Comment
highlight default link detentscriptConstant Constant
highlight default link detentscriptNumber Number
highlight default link detentscriptOperator Keyword
highlight default link detentscriptString String
highlight default link detentscriptSubject Keyword
highlight default link detentscriptVerdict Constant

let b:current_syntax = 'detentscript'
