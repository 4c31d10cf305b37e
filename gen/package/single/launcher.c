/* The single executable's main: starts Lua with its libraries linked in, and hands the bundled files to boot.lua. */
#define _POSIX_C_SOURCE 200809L

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include "bundle.h"

#define BOOT "gen/package/single/boot.lua"
enum { STATUS_FAILED = 1, STATUS_INTERRUPTED = 130 };

int luaopen_lpeg(lua_State *lua);
int luaopen_lxp(lua_State *lua);
int luaopen_luv(lua_State *lua);

static lua_State *running;
static volatile sig_atomic_t was_interrupted;

/* The command line knows Ctrl-C by this message, as the stock interpreter words it. */
static void raise_interruption(lua_State *lua, lua_Debug *where) {
  (void)where;
  lua_sethook(lua, NULL, 0, 0);
  luaL_error(lua, "interrupted!");
}

/* Setting a hook is the one thing that Lua allows in a signal handler. */
static void on_interrupt(int number) {
  (void)number;
  was_interrupted = 1;
  lua_sethook(running, raise_interruption, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

/* Without SA_RESTART, so that a read at the prompt ends too. A second Ctrl-C kills. */
static void catch_interrupt(lua_State *lua) {
  struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
  running = lua;
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, NULL);
}

static void open_libraries(lua_State *lua) {
  lua_pushboolean(lua, 1);
  lua_setfield(lua, LUA_REGISTRYINDEX, "LUA_NOENV");
  luaL_openlibs(lua);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(lua, luaopen_lpeg);
  lua_setfield(lua, -2, "lpeg");
  lua_pushcfunction(lua, luaopen_lxp);
  lua_setfield(lua, -2, "lxp");
  lua_pushcfunction(lua, luaopen_luv);
  lua_setfield(lua, -2, "luv");
  lua_pop(lua, 1);
}

/* Takes argv, and answers the exit status. It runs protected, as any step may run out of memory. */
static int boot(lua_State *lua) {
  char **arguments = lua_touserdata(lua, 1);
  const bundled_file *file = bundled_files;
  open_libraries(lua);
  while (file->path != NULL && strcmp(file->path, BOOT) != 0) {
    file++;
  }
  if (luaL_loadbuffer(lua, file->bytes, file->size, "@" BOOT) != LUA_OK) {
    return lua_error(lua);
  }
  lua_newtable(lua);
  for (file = bundled_files; file->path != NULL; file++) {
    lua_pushlstring(lua, file->bytes, file->size);
    lua_setfield(lua, -2, file->path);
  }
  lua_newtable(lua);
  for (int index = 0; arguments[index] != NULL; index++) {
    lua_pushstring(lua, arguments[index]);
    lua_rawseti(lua, -2, index);
  }
  catch_interrupt(lua);
  lua_call(lua, 2, 1);
  return 1;
}

int main(int argc, char **argv) {
  lua_State *lua = luaL_newstate();
  (void)argc;
  if (lua == NULL) {
    (void)fputs("detent: error: not enough memory\n", stderr);
    return STATUS_FAILED;
  }
  lua_pushcfunction(lua, boot);
  lua_pushlightuserdata(lua, argv);
  if (lua_pcall(lua, 1, 1, 0) == LUA_OK) {
    return (int)lua_tointeger(lua, -1);
  }
  if (was_interrupted) {
    return STATUS_INTERRUPTED;
  }
  (void)fprintf(stderr, "detent: internal error: %s\n", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "unknown");
  return STATUS_FAILED;
}
