-- What `make dist` builds: the tarball, the single executable, and the rock.

local manual = require("support.manual")
local newcomer = require("support.newcomer")
local version = require("base.version")

local NAME = "detent-" .. version
local shown = manual.page("docs/installing.md")

local function framed(message)
  return ("Content-Length: %d\r\n\r\n%s"):format(#message, message)
end

local CONVERSATION = framed('{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}')
  .. framed('{"jsonrpc":"2.0","id":2,"method":"shutdown"}')
  .. framed('{"jsonrpc":"2.0","method":"exit"}')

-- A use of each subcommand but `install`, in order. All that they print and write is compared.
local USES = {
  { "new", "detent new lamp" },
  { "build", "detent build ../door.hsm -o door --trace --hooks table --report" },
  { "check", "detent check lamp/lamp.hsm --dump plan" },
  { "fmt", "detent fmt lamp/lamp.hsm" },
  { "run", "detent run lamp/lamp.hsm lamp/lamp.run --compiled" },
  { "test", "detent test lamp --junit results.xml" },
  { "trace", "detent trace ../door.hsm ../door.trace" },
  { "trace", "detent trace ../door.hsm - --follow </dev/null 2>&1 | grep 'no checkpoint'" },
  { "draw", "detent draw ../door.hsm -o door.dot" },
  { "view", "detent view ../door.hsm -o door.html" },
  { "verify", "detent verify ../door.hsm | sed 's/[0-9.]* s\\b//'" },
  { "import", "detent import ../chart.scxml" },
  -- The members of a JSON object come in no fixed order.
  { "lsp", [[said=$(detent lsp <../conversation); echo "$said" | tr -cs '[:alnum:]' '\n' | sort]] },
}

local CHART = [[
<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" name="chart">
  <state id="a"><transition event="go" target="b"/></state>
  <final id="b"/>
</scxml>
]]

local RECORDER = [[
#include <stdio.h>
#include "door.h"

int main(void) {
  static uint8_t ring[512];
  detent_recorder recorder;
  door_t door;
  door_init(&door);
  detent_recorder_init_ring(&recorder, ring, sizeof ring, DETENT_KEEP_OLDEST);
  door_record_to(&door, &recorder);
  door_start(&door);
  door_send(&door, DOOR_EV_PUSH);
  return fwrite(ring, sizeof ring, 1, stdout) != 1;
}
]]

-- Only the tools that Detent and the C compiler call, and Lua's variables set to do harm.
local WITHOUT_LUA = [[
export PATH="$here/alone:$here/tools" LUA_INIT='os.exit(9)' LUA_INIT_5_4='os.exit(9)'
export LUA_PATH="$here/decoy.lua" LUA_PATH_5_4="$here/decoy.lua" LUA_CPATH="$here/decoy.lua"
]]

-- Interrupts the prompt once it has answered, while its input is still open.
local INTERRUPT = [[
mkfifo typed shown
timeout 60 sh -c 'echo $$; exec alone/detent run door.hsm' <typed >shown 2>complaints &
exec 3>typed 4<shown
read -r pid <&4; echo 'send push' >&3; read -r answer <&4
kill -INT "$pid"; wait $!; echo "$?"; cat complaints
]]

describe("make dist", function()
  local user

  setup(function()
    user = newcomer.new()
    user:copy_sources("sources")
    user:must(([[make -sC sources dist; mv sources/.build/dist dist; rm -rf sources
      mkdir alone tools; cp dist/detent alone
      find /usr/bin/ -mindepth 1 -maxdepth 1 ! -name '*lua*' ! -name detent -exec ln -st tools {} +
      umask 077; tar -xmzf dist/%s.tar.gz --no-same-permissions]]):format(NAME))
    user:write("decoy.lua", "os.exit(9)")
  end)
  teardown(function()
    user:leave()
  end)

  local function without_lua(command)
    return user:must("here=$PWD\n" .. WITHOUT_LUA .. command)
  end

  it("gives the same bytes from its own tarball, with other times and modes", function()
    user:must(("make -sC %s dist; diff -r dist %s/.build/dist"):format(NAME, NAME))
  end)

  it("packs sources that test and install", function()
    assert.equal(
      "",
      user:must(
        ([[cd "$top"; for entry in $(ls -A); do
      case $entry in .git | .build) ;; *) test -e "$OLDPWD/%s/$entry" || echo "$entry" ;; esac; done]]):format(
          NAME
        )
      )
    )
    user:must(("make -sC %s test-lua-layers test-case-cancelling install PREFIX=$PWD/unpacked"):format(NAME))
    assert.equal("open\n", user:make_door("unpacked/share/detent/runtime/detent.mk"))
  end)

  it("links an executable that does all that the script does, to the byte, without Lua", function()
    user:write("chart.scxml", CHART)
    user:write("conversation", CONVERSATION)
    user:write("recorder.c", RECORDER)
    user:must("alone/detent build door.hsm -o traced --trace; cc -Itraced traced/*.c recorder.c; ./a.out >door.trace")
    user:must("mkdir by-script by-executable")
    local untried = user:must("alone/detent --help"):match("Commands:(.-)\n\n"):gsub("\n   install ", "")
    for _, use in ipairs(USES) do
      untried = untried:gsub("\n   " .. use[1] .. " ", "")
      local expected = user:must(('PATH="$PWD/%s/gen:$PATH"; cd by-script; %s'):format(NAME, use[2]))
      assert.equal(expected, without_lua("cd by-executable; " .. use[2]))
    end
    user:must("diff -r by-script by-executable")
    assert.is_nil(untried:match("\n   (%l+)"), "this subcommand needs a line in USES")
  end)

  it("has it report mistakes, its version and its notices", function()
    user:fails(1, "alone/detent check absent.hsm", "cannot read 'absent.hsm'")
    user:fails(2, "alone/detent bild", "unknown command 'bild'")
    assert.equal("detent " .. version .. "\n", without_lua("detent --version"))
    local notices = without_lua("detent --licenses")
    for _, library in ipairs({ "liblua5.4", "lpeg", "argparse", "lua%-expat", "libexpat", "dkjson", "luv", "libuv" }) do
      assert.matches("Permission is hereby granted", (notices .. "\n==== "):match("==== %S*" .. library .. ".-\n==== "))
    end
  end)

  it("has it stop quietly at Ctrl-C", function()
    assert.equal("130\n", select(2, user:run(INTERRUPT)))
  end)

  it("has it install itself with the build rules", function()
    without_lua(
      "mkdir own; cd own; cp ../alone/detent .\n" .. shown("The single executable", "sh") .. "mv tools ../kit"
    )
    without_lua("cmp alone/detent kit/bin/detent; ls kit/share/cmake/Detent/DetentConfig.cmake")
    assert.equal("open\n", user:make_door("kit/share/detent/runtime/detent.mk"))
    without_lua("rm -r made; make -s; kit/bin/detent install kit --remove; test ! -e kit")
  end)

  it("writes a rockspec that installs the tarball, and adds no Lua modules", function()
    local luarocks = 'HOME=$PWD luarocks --lua-version 5.4 --tree "$PWD/rocks" '
    local offline =
      'here=$PWD; luarocks() { HOME=$here command luarocks --tree "$here/rocks" "$@" --deps-mode none; }\n'
    local from_sources, from_tarball = shown("LuaRocks", "sh"):gsub("VERSION", version):match("^(.-\n)(.*)")
    user:must(("%s cd %s; %s ../rocks/bin/detent --version; rm -r ../rocks"):format(offline, NAME, from_sources))
    user:must(offline .. "cp dist/detent-* .; " .. from_tarball)
    assert.equal("", user:must("find rocks -path 'rocks/share/*' -o -path 'rocks/lib/lua/*'"))
    assert.equal(
      "open\n",
      user:make_door(user:must(luarocks .. "show --rock-dir detent"):gsub("\n", "/runtime/detent.mk"))
    )
    user:must("rocks/bin/detent new bell; make -sC bell test; grep -F rocks/bin/detent bell/Makefile")
  end)
end)
