#!/bin/sh
# Checks one folder of a frozen release: check.sh FOLDER SCRATCH [freeze]
# Run by tests/releases.mk, from the root, with CC, CXX, CFLAGS and WARNINGS set.
set -eu

folder=$1
rm -rf "$2"
mkdir -p "$2"
scratch=$(cd "$2" && pwd)
root=$PWD
detent=$root/gen/detent
cd "$folder"

# A folder that has its expected output is never written to again.
is_freezing=false
if [ "${3-}" = freeze ] && [ ! -e expected.txt ]; then is_freezing=true; fi

options=
if [ -e options ]; then options=$(cat options); fi
compile="$CC -std=c99 $WARNINGS $CFLAGS"
# With -no-pie, the sanitizers of gcc 12 also start on kernels that randomise more address bits than they expect.
link="$CC $CFLAGS -no-pie -rdynamic"

fail() {
  echo "$folder: $1" >&2
  exit 1
}

# prints STORED COMMAND...: the command succeeds, and prints what is stored.
prints() {
  stored=$1
  shift
  "$@" >"$scratch/printed" || fail "failed: $*"
  if $is_freezing && [ ! -e "$stored" ]; then cp "$scratch/printed" "$stored"; fi
  diff -u "$stored" "$scratch/printed" >&2 || fail "$stored is not what this prints: $*"
}

# check_program NAME OPT [CFLAGS]: links main.c with each spec's own C file, and with all C files that were generated.
check_program() {
  out=$scratch/$1
  mkdir "$out" "$out/objects"
  own=
  for spec in *.hsm; do
    "$detent" build "$spec" -o "$out/c" --opt "$2" --allow warnings $options
    own="$own objects/${spec%.hsm}.o"
    echo "#include \"${spec%.hsm}.h\"" >>"$out/headers.cpp"
  done
  here=$PWD
  (cd "$out/objects" && $compile ${3-} -I"$here" -I../c -c ../c/*.c)
  $compile ${3-} -I"$out/c" -c main.c -o "$out/main.o"
  $CXX -std=c++11 $WARNINGS ${3-} -I. -I"$out/c" -fsyntax-only "$out/headers.cpp"
  if [ -e plugin.c ]; then $CC -std=c99 $WARNINGS -I"$out/c" -shared -fPIC plugin.c -o "$out/plugin.so"; fi
  (cd "$out" && $link main.o $own -o alone -ldl && $link main.o objects/*.o -o together -ldl)

  if $is_freezing && [ ! -e expected.txt ]; then
    "$out/alone" "$out" freeze >"$scratch/printed"
    sed '/^# before$/,/^# saved$/d' "$scratch/printed" >expected.txt
    find "$out" -name '*.trace' -exec cp {} . ';'
  fi
  prints expected.txt "$out/alone" "$out"
  prints expected.txt "$out/together" "$out"
}

# The page's steps. The diagram is not what is checked, so a stand-in draws it, and `make test` needs no Graphviz.
view() {
  PATH=$root/tests/releases/stand_in:$PATH "$detent" view "$spec" "$1" -o "$scratch/page.html" 2>"$scratch/said" ||
    fail "$(cat "$scratch/said")"
  lua5.4 "$root/tests/releases/steps.lua" "$scratch/page.html"
}

# The rest of a step's story is that of the listing, which is checked by itself; the page of 1.0.0 told another.
lasting_part() {
  grep -E '^([0-9]|  (\[[a-z_]+\] )?(exit|enter|discard) |  (fire|now) )' "$1" |
    sed -E -e "/^  now /s/ (result|authority|time|${spec%.hsm}) = [^,]*//g" -e '/^  now/s/,+/,/g' \
      -e '/^  now/{s/now,/now/;s/,$//;/^  now$/d;}'
}

# The script that replays a dump, or the fact that none can.
replay() {
  "$detent" trace "$spec" "$1" --script 2>"$scratch/said" || echo "// no replay: exit status $?"
}

check_recording() {
  prints "$1.txt" "$detent" trace "$spec" "$1.trace"
  prints "$1.run" replay "$1.trace"
  [ -e "$1.steps" ] || prints "$1.steps" view "$1.trace"
  lasting_part "$1.steps" >"$scratch/steps"
  prints "$scratch/steps" view "$1.trace"
}

check_program speed speed
check_program size size
if [ -e defines ]; then check_program defines speed "$(cat defines)"; fi

for dump in *.trace; do
  if [ -e "$dump" ]; then check_recording "${dump%.trace}"; fi
done

# A recording that has lost nothing also plays on today's C, and reads the same when today's C makes it.
if [ -e whole.trace ]; then
  prints whole.met "$detent" run "$spec" whole.run --allow warnings
  for opt in speed size; do
    prints whole.met env CFLAGS="-std=c99 $WARNINGS" "$detent" run "$spec" whole.run --compiled --opt $opt \
      --allow warnings
    prints whole.txt "$detent" trace "$spec" "$scratch/$opt/whole.trace"
  done
fi

echo "$folder: as released"
