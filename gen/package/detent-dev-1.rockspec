-- From the top folder: luarocks --lua-version 5.4 make gen/package/detent-dev-1.rockspec
-- `make dist` writes the rockspec of a release from this one.

rockspec_format = "3.0"
package = "detent"
version = "dev-1"
source = { url = "file://detent-dev.tar.gz" }
description = {
  summary = "Compiles hierarchical state machines to C",
  detailed = [[
Reads a .hsm spec and writes freestanding C99. Reading SCXML also needs the rock luaexpat, the viewer and the
language server need dkjson, and watching a running program needs luv.]],
}
supported_platforms = { "unix" }
dependencies = { "lua >= 5.4, < 5.5", "lpeg >= 1.0", "argparse >= 0.7" }

-- The modules stay in the rock's own folder, where the script finds them, so no other program sees their names.
build = {
  type = "none",
  copy_directories = { "gen", "runtime" },
  install = { bin = { detent = "gen/detent" } },
}
