-- `make install` from a clone that is then deleted, and each thing that it installs.

local newcomer = require("support.newcomer")
local version = require("base.version")

local CLONE = [[git clone -q "file://$PWD/origin" clone; ]]

-- Types a line and a tab into a real zsh, and prints what the line has become.
local ZSH = [[
zmodload zsh/zpty
zpty inner zsh -f
zpty -w inner 'fpath=("$PWD/my tools/share/zsh/site-functions" $fpath); autoload compinit; compinit -uD'
zpty -w inner 'show() { print -r -- "<$BUFFER>"; BUFFER= }; zle -N show; bindkey "^T" show; print REA""DY'
zpty -r inner seen '*READY*'
for line; do
  zpty -wn inner "$line"$'\t\C-T'
  zpty -r inner seen '*<detent*>*'
  print -r -- "${${seen##*<}%%>*}"
done
zpty -d inner
]]

local BASH = [[
source "my tools/share/bash-completion/completions/detent"
for line; do
  COMP_WORDS=($line) COMPREPLY=()
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _detent
  echo "${COMPREPLY[*]}"
done
]]

local FISH = [[
source "my tools/share/fish/vendor_completions.d/detent.fish"
for line in $argv
  complete -C $line | cut -f1
end
]]

local TYPED = " 'detent bui' 'detent build --depf' 'detent draw --format mer' 'detent build --with sn'"

describe("Detent installed from a clone", function()
  local user

  setup(function()
    user = newcomer.new()
    user:copy_sources("origin")
    user:must([[cd origin; git init -q; git add .
      git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Sources]])
    user:must(CLONE .. [[umask 077; HOME=$PWD make -sC clone install PREFIX='~/my tools']])
    assert.equal("", user:must("git -C clone status --short --ignored; rm -rf clone"))
  end)
  teardown(function()
    user:leave()
  end)

  local function pkg_config(arguments)
    return (
      user:must([[PKG_CONFIG_PATH="$PWD/my tools/share/pkgconfig" pkg-config detent ]] .. arguments):gsub("\n", "")
    )
  end

  it("runs from the PATH", function()
    assert.equal(
      "open\n",
      user:must([[PATH="$PWD/my tools/bin:$PATH"
      detent build door.hsm -o door; cc -Idoor door/*.c main.c; ./a.out]])
    )
  end)

  it("is found through pkg-config", function()
    assert.equal(version, pkg_config("--modversion"))
    assert.equal("detent " .. version .. "\n", user:must(pkg_config("--variable=detent") .. " --version"))
    user:must("test -f " .. pkg_config("--variable=runtimedir") .. "/detent.h")
    user:write("Makefile", "include $(shell pkg-config --variable=makefile detent)\n")
    user:must(
      [[PATH="$PWD/my tools/bin:$PATH" PKG_CONFIG_PATH="$PWD/my tools/share/pkgconfig" make DETENT_OUT=o o/door.c]]
    )
  end)

  it("has the CMake package with its version, and Vim's files", function()
    assert.truthy(user:read("my tools/share/cmake/Detent/DetentConfigVersion.cmake"):find(version, 1, true))
    user:must([[cmp origin/runtime/cmake/DetentConfig.cmake my*/share/cmake/Detent/DetentConfig.cmake
      diff -r origin/gen/editors/vim/syntax my*/share/vim/vimfiles/syntax]])
  end)

  it("has a sound man page with every command and option", function()
    assert.equal("", user:must("mandoc -Tlint -Wwarning my*/share/man/man1/detent.1 | sed '/missing date/d'"))
    local page = user:must("mandoc -Tascii my*/share/man/man1/detent.1"):gsub(".\b", "")
    local count = 0
    for command in user:must("my*/bin/detent --help"):match("Commands:(.-)\n\n"):gmatch("\n   (%l+)") do
      local section = assert(page:match("\n   " .. command .. "\n(.-)\n ? ? ?%S"), command)
      for option in user:must("my*/bin/detent " .. command .. " --help"):match("^.-\n\n"):gmatch("%-%-[%l-]+") do
        count = count + 1
        assert(section:find(option, 1, true), command .. " " .. option)
      end
    end
    assert.is_true(count > 20)
  end)

  it("completes commands, options and choices in bash and fish", function()
    user:write("try.bash", BASH)
    user:write("try.fish", FISH)
    assert.equal("build\n--depfile\nmermaid\nsnapshots\n", user:must("bash try.bash" .. TYPED))
    assert.equal("build\n--depfile\nmermaid\nsnapshots\n", user:must("HOME=$PWD fish --no-config try.fish" .. TYPED))
  end)

  it("completes them in zsh, and files too", function()
    user:write("try.zsh", ZSH)
    assert.equal(
      "detent build \ndetent build --depfile \ndetent draw --format mermaid \ndetent build --with snapshots \n"
        .. "detent check door.hsm \n",
      user:must("TERM=dumb timeout 60 zsh -f try.zsh" .. TYPED .. " 'detent check door.h'")
    )
  end)

  it("is removed from another clone", function()
    user:must(CLONE .. [[make -sC clone uninstall PREFIX="$PWD/my tools"; test ! -e "my tools"]])
  end)
end)
