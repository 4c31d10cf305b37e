-- A scratch folder outside the checkout, for commands that a new user would type.

local shell = require("support.shell")

local newcomer = {}
newcomer.__index = newcomer

local DOOR = [[
machine door {
  event push
  state shut { on push -> open }
  state open { after 5s -> shut }
}
]]

local HOST = [[
#include <stdio.h>
#include "door.h"

int main(void) {
  door_t door;
  door_init(&door);
  door_start(&door);
  door_send(&door, DOOR_EV_PUSH);
  return puts(door_state_name(door_state(&door))) < 0;
}
]]

function newcomer.new()
  local self = setmetatable({ folder = shell.scratch() }, newcomer)
  self:write("door.hsm", DOOR)
  self:write("main.c", HOST)
  return self
end

-- What an outer Make or the developer's shell has set would not be there.
local ENTER = "unset MAKEFLAGS MAKELEVEL MFLAGS PREFIX DESTDIR DETENT DETENT_PATH; top=%s; cd %s || exit\n"

--- In a command, $top is the checkout.
function newcomer:run(command)
  return shell.run(ENTER:format(shell.quote(shell.ROOT), shell.quote(self.folder)) .. command)
end

function newcomer:must(command)
  local status, output = self:run("set -e\n" .. command)
  assert(status == 0, command .. "\n" .. output)
  return output
end

function newcomer:fails(wanted_status, command, complaint)
  local status, output = self:run(command)
  assert(status == wanted_status and output:find(complaint, 1, true), ("status %d: %s"):format(status, output))
end

function newcomer:read(path)
  return shell.read(self.folder .. "/" .. path)
end

function newcomer:write(path, content)
  shell.write(self.folder .. "/" .. path, content)
end

--- Copies the working files, so that a trial needs no git history and sees what is not yet committed.
function newcomer:copy_sources(to)
  self:must(([[mkdir %s; tar -cC "$top" --exclude=./.git --exclude=./.build . | tar -xC %s]]):format(to, to))
end

--- Builds and runs the door through the Make fragment at `fragment`, and answers what it printed.
function newcomer:make_door(fragment)
  self:write(
    "Makefile",
    "DETENT_OUT := made\ninclude " .. fragment .. "\napp: main.c $(DETENT_SOURCES)\n" .. "\t$(CC) -Imade $^ -o $@\n"
  )
  return self:must("rm -rf made app; make -s; make -q; ./app")
end

function newcomer:leave()
  shell.remove(self.folder)
end

return newcomer
