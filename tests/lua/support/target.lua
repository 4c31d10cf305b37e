-- Builds a program of tests/trace that records, as FOLDER/speed/host, with sanitizers, and as FOLDER/size/host.

local shell = require("support.shell")

return function(folder, spec, options, host)
  for _, opt in ipairs({ "speed", "size" }) do
    local out = folder .. "/" .. opt
    shell.must("%s build %s %s --opt %s -o %s", shell.DETENT, spec, options, opt, out)
    local flags = shell.STRICT .. (opt == "speed" and " -fsanitize=address,undefined -fno-sanitize-recover=all" or "")
    shell.must("cc %s -I%s -Itests/trace %s/*.c %s -o %s/host", flags, out, out, host, out)
  end
end
