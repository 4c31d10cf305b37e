-- The recipes of docs/building.md, followed with the real tools against an installation.

local manual = require("support.manual")
local project = require("support.project")
local shell = require("support.shell")

local ROOT, shown = shell.quote(shell.ROOT), manual.page("docs/building.md")
local tools, prefix, here

setup(function()
  tools = shell.scratch()
  prefix = tools .. "/prefix"
  shell.must("%s install %s", shell.DETENT, shell.quote(prefix))
end)
teardown(function()
  shell.remove(tools)
end)
before_each(function()
  here = project.new(("p=%s; export PATH=$p/bin:$PATH PKG_CONFIG_PATH=$p/share/pkgconfig"):format(shell.quote(prefix)))
end)
after_each(function()
  here:remove()
end)

local function start_project()
  here:must("detent new door; rm door/Makefile door/detent.mk")
  here:enter("door")
end

local STAMPS = "find build -type f \\( -name '*.[cho]' -o -name door \\) -printf '%p %T@\\n' | sort"

--- Builds, and sees that a second build runs nothing.
local function settle(command)
  local output = here:must(command)
  assert.not_matches("[Ww]arning", output)
  local before = here:must(STAMPS)
  local again = here:must(command)
  assert(not (again:find("detent build") or again:find("Compiling") or again:find("Generating")), again)
  assert.equal(before, here:must(STAMPS))
  return output
end

local function cmake_recipe(generator)
  return {
    name = "CMake with " .. generator,
    file = "CMakeLists.txt",
    text = shown("CMake", "cmake"),
    first = ("export CMAKE_GENERATOR='%s'\n%s"):format(generator, shown("CMake", "sh")),
    build = "cmake --build build -j4",
    follows_detent = generator == "Ninja",
    header = "build/door.detent/door.h",
    add_trace = { "door.hsm)", "door.hsm OPTIONS --trace)" },
    no_runtime = { { "door.hsm)", "door.hsm OPTIONS --no-runtime)" } },
  }
end

for _, recipe in ipairs({
  {
    name = "Make",
    file = "Makefile",
    text = shown("Make", "make"),
    first = "make",
    build = "make -j4",
    follows_detent = true,
    header = "build/door.h",
    add_trace = { "include", "DETENT_FLAGS := --trace\ninclude" },
    no_runtime = { { "include", "DETENT_FLAGS := --no-runtime\ninclude" }, { "-I$", "-I$(DETENT_RUNTIME) -I$" } },
  },
  cmake_recipe("Unix Makefiles"),
  cmake_recipe("Ninja"),
  {
    name = "Meson",
    file = "meson.build",
    text = shown("Meson", "meson"),
    first = shown("Meson", "sh"),
    build = "ninja -C build",
    header = "build/door.h",
    add_trace = { "'@DEPFILE@'", "'@DEPFILE@', '--trace'" },
    no_runtime = {
      { "'@DEPFILE@'", "'@DEPFILE@', '--no-runtime'" },
      { "machines)", "machines, dependencies: dependency('detent'))" },
    },
  },
}) do
  it(recipe.name .. " follows imports and options, and then rests", function()
    --- The state that the program is in after five seconds.
    local function outcome()
      settle(recipe.build)
      return here:must("build/door"):match("(%a+)\n$")
    end
    start_project()
    here:write(recipe.file, recipe.text)
    here:write("the time.hsm", "const delay: u32 = 9s\n")
    here:replace("door.hsm", "machine door", 'import "the time.hsm"\nmachine door')
    here:replace("door.hsm", "5s", "delay")
    here:must(recipe.first)
    assert.matches("state: shining\n$", here:must("build/door"))
    here:replace("the time.hsm", "9s", "1s")
    assert.equal("dark", outcome())

    -- The C stays the same here, so Detent leaves it alone.
    here:must("mv 'the time.hsm' renamed.hsm")
    here:fails(recipe.build, "cannot read 'the time.hsm'")
    here:replace("door.hsm", "the time.hsm", "renamed.hsm")
    assert.equal("dark", outcome())

    for _, lost in ipairs({ "detent.h", "detent_port.h" }) do
      here:must("rm " .. recipe.header:gsub("door%.h$", lost))
      assert.equal("dark", outcome())
    end

    assert.not_matches("door_last_row", here:read(recipe.header))
    here:replace(recipe.file, table.unpack(recipe.add_trace))
    settle(recipe.build)
    assert.matches("door_last_row", here:read(recipe.header))
    if recipe.follows_detent then
      assert.matches("door.hsm", here:must("touch $p/share/detent/gen/c/init.lua; " .. recipe.build), 1, true)
    end
  end)

  it(recipe.name .. " builds without copies of the runtime", function()
    start_project()
    here:write(recipe.file, recipe.text)
    for _, edit in ipairs(recipe.no_runtime) do
      here:replace(recipe.file, table.unpack(edit))
    end
    here:must(recipe.first)
    settle(recipe.build)
    assert.matches("state: dark\n$", here:must("build/door"))
    assert.equal("", here:must("find build -name 'detent*.h'"))
  end)
end

local MANY = [[
cmake_minimum_required(VERSION 3.16)
project(many C)
find_package(Detent REQUIRED)
add_subdirectory(parts)
detent_add_machine(machines door.hsm OUTPUT_DIR shared IMPORT_DIRS "my lib")
detent_add_machine(machines "parts/a bell.scxml")
add_executable(door main.c bell.c)
target_link_libraries(door machines)
add_executable(twin main.c)
detent_add_machine(twin door.hsm OUTPUT_DIR shared IMPORT_DIRS "my lib")
add_executable(traced main.c)
detent_add_machine(traced door.hsm OPTIONS --trace IMPORT_DIRS "my lib")
]]

describe("the CMake package", function()
  before_each(start_project)

  for _, generator in ipairs({ "Unix Makefiles", "Ninja" }) do
    it("builds several machines and targets from a checkout, with " .. generator, function()
      here:must("mkdir parts 'my lib'")
      here:write("CMakeLists.txt", MANY)
      here:write("parts/CMakeLists.txt", "add_library(machines STATIC)\n")
      here:write(
        "parts/a bell.scxml",
        '<scxml xmlns="http://www.w3.org/2005/07/scxml" name="bell"><state id="s"/></scxml>'
      )
      here:write("bell.c", '#include "a bell.h"\nvoid ring(bell_t *m) { bell_init(m); }\n')
      here:write("my lib/old.hsm", "const delay: u32 = 1s\n")
      here:replace("door.hsm", "machine door", 'import "old"\nmachine door')
      here:replace("door.hsm", "5s", "delay")
      here:must(("mkdir '../a checkout'; cp -R %s/gen %s/runtime '../a checkout'"):format(ROOT, ROOT))
      here:must(('cmake -B build -G "%s" -DDetent_DIR="$PWD/../a checkout/runtime/cmake"'):format(generator))
      assert.matches("a checkout/gen/detent", here:read("build/CMakeCache.txt"), 1, true)
      assert.equal(2, select(2, settle("cmake --build build -j4"):gsub("Compiling machine door", "")))
      here:must("grep door_last_row build/traced.detent/door.h")
      if generator == "Ninja" then
        return
      end

      -- The Makefiles of each target remember the old import.
      here:must("rm 'my lib/old.hsm'")
      here:write("my lib/new.hsm", "const delay: u32 = 9s\n")
      here:replace("door.hsm", '"old"', '"new"')
      assert.equal(2, select(2, settle("cmake --build build -j4"):gsub("Compiling machine door", "")))
      assert.equal(("state: shining\n"):rep(3), here:must("for x in door twin traced; do build/$x | tail -n 1; done"))
    end)
  end

  it("serves a cross build", function()
    here:write(
      "CMakeLists.txt",
      [[
cmake_minimum_required(VERSION 3.20)
project(door C)
find_package(Detent 1.0 REQUIRED)
add_library(door STATIC)
detent_add_machine(door door.hsm OPTIONS --opt size)
]]
    )
    here:write(
      "arm.cmake",
      [[
set(CMAKE_SYSTEM_NAME Generic)
find_program(CMAKE_C_COMPILER arm-none-eabi-gcc)
find_program(CMAKE_MAKE_PROGRAM make)
find_program(CMAKE_AR arm-none-eabi-ar)
find_program(CMAKE_RANLIB arm-none-eabi-ranlib)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/sysroot)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
]]
    )
    here:must("cmake -B build --toolchain arm.cmake -DDetent_DIR=$p/share/cmake/Detent")
    settle("cmake --build build")
    assert.matches("T door_send", here:must("arm-none-eabi-nm build/libdoor.a"))
  end)

  it("says what is wrong with a call", function()
    local head = "cmake_minimum_required(VERSION 3.20)\nproject(door %s)\nfind_package(Detent REQUIRED)\n"
      .. "add_executable(door main.c)\n"
    here:write("CMakeLists.txt", head:format("NONE") .. "detent_add_machine(door door.hsm)")
    here:fails("cmake -B build", "add C to the languages")
    for _, case in ipairs({
      { "detent_add_machine(dor door.hsm)", "no target 'dor'" },
      { "detent_add_machine(door door.hsm --trace)", "'--trace' is unexpected" },
      { "detent_add_machine(door door.hsm OUTPUT_DIR)", "needs a folder" },
      { "detent_add_machine(door door.hsm)\ndetent_add_machine(door more/door.hsm)", "already made from another" },
      { "add_library(only INTERFACE)\ndetent_add_machine(only door.hsm)", "compiles nothing" },
      { "find_package(Detent 99 REQUIRED)", 'compatible with requested version "99"' },
      { "set(Detent_EXECUTABLE /nowhere)\nfind_package(Detent REQUIRED)", "'detent' was not found" },
    }) do
      here:write("CMakeLists.txt", head:format("C") .. case[1])
      here:fails("cmake -B build", case[2])
    end
  end)
end)

describe("a new project", function()
  it("works from an installation", function()
    here:try_starter()
  end)

  it("works from the single executable, and follows a new one", function()
    local executable = assert(os.getenv("SINGLE_DETENT"), "run this with 'make building'")
    here:must("mkdir 'my bin'")
    shell.must("cp %s %s", shell.quote(executable), shell.quote(here.folder .. "/my bin"))
    here.environment = ("PATH=%s:$PATH"):format(shell.quote(here.folder .. "/my bin"))
    here:try_starter()
    assert.matches("detent build", here:must("touch '../my bin/detent'; make --dry-run"))
  end)
end)
