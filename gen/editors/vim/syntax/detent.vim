" Highlights Detent's specs.
" Few words are reserved. So a keyword or a sign that wants a name next takes that name through `nextgroup`, however it
" is spelt, and a word that is left over is a keyword. Of two matches at one place, the later wins.

if exists('b:current_syntax')
  finish
endif

function! s:Words(words) abort
  return '\%(\<\%(' . join(split(a:words), '\|') . '\)\>\)'
endfunction

function! s:Match(group, pattern, options) abort
  execute 'syntax match' a:group '#' . a:pattern . '#' a:options
endfunction

let s:types = 'bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 result str ptr'
let s:hows = 'restart resume utilize randomize'
let s:name = s:Words(s:types . ' not true false null in elapsed return') . '\@!\h\w*'
let s:string = '"\%(\\.\|[^"\\]\)*"'
let s:before_name = '\ze\s\+\%("\|' . s:Words('if in and or') . '\@!\h\)'
let s:then_name = 'skipwhite nextgroup=@detentOperand'

syntax case match
syntax sync fromstart
syntax cluster detentOperand contains=detentName,detentCall,detentString,detentCommentBeforeName
syntax cluster detentExpression contains=detentComment,detentString,detentCharacter,detentNumber,detentConstant,
      \detentType,detentSign,detentDot,detentWordOperator,detentParentheses
syntax cluster detentNames contains=detentName,detentCall

" Expressions
call s:Match('detentName', '\<' . s:name, 'contained')
call s:Match('detentCall', '\<' . s:name . '\ze(', 'contained')
call s:Match('detentStateName', '\<' . s:name, 'contained')
call s:Match('detentType', s:Words(s:types), '')
call s:Match('detentType', s:Words('ptr') . '\ze\s\+\%(readable\s\+\h\)\@!\h', 'skipwhite nextgroup=detentName')
call s:Match('detentConstant', s:Words('true false null elapsed'), '')
call s:Match('detentWordOperator', s:Words('and or not in'), 'skipempty ' . s:then_name)
call s:Match('detentSign', '\.\.\|[-+*/%&|^<>=!~?,:[]', 'skipempty ' . s:then_name)
" A field's name may be any word.
call s:Match('detentDot', '\.\.\@!', 'skipwhite nextgroup=detentField,detentString')
call s:Match('detentField', '\h\w*', 'contained')
syntax match detentNumber /\%(\<\|\.\)\d\%([eEpP][+-]\|\w\|\.\.\@!\)*/
syntax match detentCharacter /'\%(\\.\|[^'\\]\)*'/
syntax match detentEscape /\\\%(x\x\{1,2}\|\o\{1,3}\|.\)/ contained
syntax region detentString start=/"/ skip=/\\./ end=/"\|$/ contains=detentEscape
syntax region detentSet start=/{/ end=/}/ contained contains=@detentExpression,@detentNames
syntax region detentParentheses start=/(/ end=/)\|\ze}/ contains=@detentExpression,@detentNames,detentSet,detentWas,
      \detentNamed
call s:Match('detentWas', '\%(\w\s\+\)\@20<=\<was\ze\s\+\h', 'contained ' . s:then_name)

" Statements
call s:Match('detentIf', s:Words('if'), s:then_name)
call s:Match('detentStatement', s:Words('return'), 'contained ' . s:then_name)
call s:Match('detentElse', s:Words('else'), 'contained')
call s:Match('detentStatement', s:Words('raise cancel apply clear var for emit send spawn') . s:before_name, 'contained ' . s:then_name)
call s:Match('detentStatement', s:Words('request') . s:before_name, 'contained skipwhite nextgroup=@detentTarget')
call s:Match('detentStatement', '\%([[:alnum:]_")]\s*\)\@20<=\<\%(after\|for\)\>', 'contained ' . s:then_name)
syntax region detentStatements start=/{/ end=/}/ contained
      \ contains=@detentExpression,@detentNames,detentIf,detentElse,detentStatement,detentStatements

" Trees
syntax cluster detentTree contains=detentBranch,detentNode,detentLabel,detentRenamed
call s:Match('detentBranch', s:Words('sequence selector') . '\s*(\@!', 'skipwhite skipempty nextgroup=detentNodes')
call s:Match('detentNode', s:Words('invert') . '(\@!', '')
call s:Match('detentNode', s:Words('check wait cancel') . '(\@!', s:then_name)
syntax region detentNodes start=/{/ end=/}/ contained contains=@detentExpression,@detentNames,@detentTree

" Items
syntax cluster detentTarget contains=detentStateName,detentHow,detentCommentBeforeName
call s:Match('detentModifier', s:Words('resumable utilitarian random parallel scoped host deep'), '')
call s:Match('detentKeyword', s:Words('any always finish iteration success failure exposes tree then complete return continue carry spawned'), '')
call s:Match('detentKeyword', s:Words('on when after every utility rank invariant reachable map to as defer'), s:then_name)
call s:Match('detentKeyword', s:Words('once repeat applies blocks for while readable'), s:then_name)
call s:Match('detentKeyword', s:Words('once repeat') . '\ze\s\+\%(tree\|machine\)\s\+\h', '')
call s:Match('detentKeyword', s:Words('on') . '\s*\*', '')
call s:Match('detentKeyword', s:Words('initial'), 'skipwhite nextgroup=detentStateName')
call s:Match('detentKeyword', s:Words('do enter exit discard update'), 'skipwhite skipempty nextgroup=detentStatements')
call s:Match('detentInclude', s:Words('import include'), '')
call s:Match('detentDeclaration', s:Words('machine state final history'), 'skipwhite nextgroup=detentStateName')
call s:Match('detentDeclaration', s:Words('const var hook extern condition'), s:then_name)
call s:Match('detentModifier', s:Words('const') . '\ze\s\+hook\s\+\h', '')
call s:Match('detentModifier', s:Words('extern') . '\ze\s\+\%(const\|struct\)\s\+\h', '')
call s:Match('detentDeclaration', s:Words('event output member input authority status clock limit'), s:then_name)
call s:Match('detentArrow', '->', 'skipwhite skipempty nextgroup=@detentTarget')
call s:Match('detentHow', s:Words('reenter push ' . s:hows) . s:before_name, 'contained skipwhite nextgroup=@detentTarget')
call s:Match('detentRenamed', s:Words('was') . s:before_name, 'skipwhite nextgroup=@detentOperand,detentLabel')
call s:Match('detentLabel', s:string . '\%(\s*,\s*' . s:string . '\)*\s*:', '')
syntax region detentEnum matchgroup=detentDeclaration start=/\<enum\>/ matchgroup=NONE end=/}/
      \ contains=@detentExpression,@detentNames,detentWas
syntax region detentStruct matchgroup=detentDeclaration start=/\<struct\>/ matchgroup=NONE end=/}/
      \ contains=@detentExpression,@detentNames,detentWas,detentNewField
syntax region detentSignature matchgroup=detentDeclaration start=/\<\%(action\|function\)\>/ matchgroup=NONE end=/\ze{\|$/
      \ contains=@detentExpression,@detentNames skipwhite skipempty nextgroup=detentStatements
syntax match detentNewField /\<\h\w*\ze\%(\s*:\|\s\+was\s\+\h\)/ contained
syntax match detentNamed /\<\h\w*\ze\s*==\@!/ contained

" Comments
syntax match detentDirective /[/*]\@1<=\s*detent:\s*allow\s*([^)*]*)/ contained
syntax keyword detentTodo TODO FIXME contained
syntax cluster detentInComment contains=detentDirective,detentTodo,@Spell
syntax region detentComment start=+//+ end=/$/ contains=@detentInComment
syntax region detentComment start=+/\*+ end=+\*/+ contains=@detentInComment
syntax match detentCommentBeforeName +//.*\|/\*.\{-}\*/+ contained contains=@detentInComment
      \ skipwhite skipempty nextgroup=@detentOperand

highlight default link detentArrow Special
highlight default link detentBranch Keyword
highlight default link detentCall Function
highlight default link detentCharacter Character
highlight default link detentComment Comment
highlight default link detentCommentBeforeName Comment
highlight default link detentConstant Constant
highlight default link detentDeclaration Structure
highlight default link detentDirective SpecialComment
highlight default link detentElse Conditional
highlight default link detentEscape SpecialChar
highlight default link detentHow StorageClass
highlight default link detentIf Conditional
highlight default link detentInclude Include
highlight default link detentKeyword Keyword
highlight default link detentLabel String
highlight default link detentModifier StorageClass
highlight default link detentNode Keyword
highlight default link detentNumber Number
highlight default link detentRenamed Keyword
highlight default link detentStateName Identifier
highlight default link detentStatement Statement
highlight default link detentString String
highlight default link detentTodo Todo
highlight default link detentType Type
highlight default link detentWas Keyword
highlight default link detentWordOperator Keyword

let b:current_syntax = 'detent'
