# Detent's CMake package. After find_package(Detent):
#
#   detent_add_machine(<target> <spec> [OPTIONS <option>...] [IMPORT_DIRS <dir>...] [OUTPUT_DIR <dir>])
#
# compiles a spec into the target, and puts the generated header on the include path of the target and of its users.
# With --no-runtime among the OPTIONS, the runtime's own folder goes there too, and none of its headers is copied.
# Detent_EXECUTABLE is the compiler: the one that came with this file, or else `detent` on the PATH.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Detent_FOUND FALSE)
  set(Detent_NOT_FOUND_MESSAGE "Detent needs CMake 3.20, whose Makefiles can read dependency files.")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.25)

# In a checkout, then in an installation. It runs on the build host, so a cross build's root does not apply.
find_program(Detent_EXECUTABLE detent
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../gen" "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "The Detent compiler")
find_program(Detent_EXECUTABLE detent NO_CMAKE_FIND_ROOT_PATH DOC "The Detent compiler")
if(NOT EXISTS "${Detent_EXECUTABLE}")
  set(Detent_FOUND FALSE)
  set(Detent_NOT_FOUND_MESSAGE "The program 'detent' was not found; set Detent_EXECUTABLE to its full path.")
endif()

# The files whose change means a new Detent.
function(_detent_compiler_files result)
  file(REAL_PATH "${Detent_EXECUTABLE}" program)
  get_filename_component(prefix "${program}/../.." ABSOLUTE)
  set(parts "")
  foreach(root "${prefix}" "${prefix}/share/detent")
    if(EXISTS "${root}/gen/cli/support/shipped.lua")
      file(GLOB_RECURSE parts CONFIGURE_DEPENDS "${root}/gen/*.lua" "${root}/runtime/*.h")
    endif()
  endforeach()
  set(${result} "${program}" ${parts} PARENT_SCOPE)
endfunction()

# The folder of the runtime's headers: that of the compiler, or else the one that came with this file.
function(_detent_runtime_folder result)
  file(REAL_PATH "${Detent_EXECUTABLE}" program)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  foreach(place "${program}/../../runtime" "${program}/../../share/detent/runtime" "${here}/.."
      "${here}/../../detent/runtime")
    cmake_path(NORMAL_PATH place)
    if(EXISTS "${place}/detent.h")
      set(${result} "${place}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "No runtime lies beside ${program}; leave out --no-runtime, or let 'detent install' unpack one.")
endfunction()

# Adds the target `maker`, which writes `base`.c and `base`.h. The rest are for `detent build`.
function(_detent_add_maker maker spec base)
  _detent_compiler_files(compiler)
  cmake_path(GET spec FILENAME name)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${maker}.d")
  set(forget "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # These generators add each dependency file to what they remember, so a deleted import would stay out of date.
    # They read all such files afresh if they find their lists empty.
    set(lists "$<TARGET_PROPERTY:${maker},DETENT_REMEMBERED>")
    set(makefiles "$<JOIN:${lists},.make$<SEMICOLON>>.make")
    set(forget
      COMMAND "${CMAKE_COMMAND}" -E rm -f "$<JOIN:${lists},.internal$<SEMICOLON>>.internal" "${makefiles}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${makefiles}")
  endif()
  # A dependency file cannot name an output with '%' or '=' in its path, and the build folder's may have them.
  cmake_path(GET base PARENT_PATH folder)
  cmake_path(IS_PREFIX CMAKE_CURRENT_BINARY_DIR "${folder}" is_inside)
  if(is_inside AND folder MATCHES "[%=]")
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  # Detent leaves a file alone if its text is the same. Without the touch, Make would try again on every run, and
  # Ninja would miss a change to the runtime's headers.
  add_custom_command(
    OUTPUT "${base}.c" "${base}.h"
    COMMAND "${Detent_EXECUTABLE}" build ${ARGN} -o "${folder}" --depfile "${depfile}" --depend-on-runtime
    COMMAND "${CMAKE_COMMAND}" -E touch "${base}.c" "${base}.h"
    ${forget}
    DEPENDS "${spec}" ${compiler}
    DEPFILE "${depfile}"
    COMMENT "Compiling machine ${name}"
    VERBATIM COMMAND_EXPAND_LISTS)
  add_custom_target(${maker} DEPENDS "${base}.c" "${base}.h")
  set_target_properties(${maker} PROPERTIES DETENT_ARGUMENTS "${ARGN}" FOLDER Detent)
  _detent_note_reader(${maker} ${maker})
endfunction()

# Notes where a Makefile generator remembers the dependency file of `maker` for `target`.
function(_detent_note_reader maker target)
  get_target_property(folder ${target} BINARY_DIR)
  set_property(TARGET ${maker} APPEND PROPERTY DETENT_REMEMBERED "${folder}/CMakeFiles/${target}.dir/compiler_depend")
endfunction()

function(detent_add_machine target spec)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "OUTPUT_DIR" "OPTIONS;IMPORT_DIRS")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 stray)
    message(FATAL_ERROR "'${stray}' is unexpected: give one spec a call, and the options of 'build' after OPTIONS.")
  elseif("OUTPUT_DIR" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "OUTPUT_DIR needs a folder.")
  elseif(NOT TARGET "${target}")
    message(FATAL_ERROR "There is no target '${target}'; call add_executable or add_library first.")
  elseif(NOT "C" IN_LIST languages)
    message(FATAL_ERROR "A machine is C: add C to the languages of project().")
  endif()
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "The target '${target}' compiles nothing; use a STATIC or an OBJECT library.")
  endif()

  if(NOT DEFINED arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR "${target}.detent")
  endif()
  get_filename_component(folder "${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(spec "${spec}" ABSOLUTE)
  get_filename_component(stem "${spec}" NAME_WLE)
  set(base "${folder}/${stem}")
  set(arguments "${spec}" ${arg_OPTIONS})
  foreach(import_dir IN LISTS arg_IMPORT_DIRS)
    get_filename_component(import_dir "${import_dir}" ABSOLUTE)
    list(APPEND arguments -I "${import_dir}")
  endforeach()

  # Targets that share an output wait for one maker, so that parallel jobs write it once.
  string(MD5 hash "${base}")
  string(SUBSTRING "${hash}" 0 8 hash)
  string(MAKE_C_IDENTIFIER "detent_${stem}_${hash}" maker)
  if(NOT TARGET ${maker})
    _detent_add_maker(${maker} "${spec}" "${base}" ${arguments})
  endif()
  get_target_property(earlier ${maker} DETENT_ARGUMENTS)
  if(NOT earlier STREQUAL arguments)
    message(FATAL_ERROR "${base}.c is already made from another spec or with other options; choose another OUTPUT_DIR.")
  endif()

  _detent_note_reader(${maker} ${target})
  add_dependencies(${target} ${maker})
  target_sources(${target} PRIVATE "${base}.c" "${base}.h")
  set_source_files_properties("${base}.c" "${base}.h" TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  if("--no-runtime" IN_LIST arg_OPTIONS)
    _detent_runtime_folder(runtime)
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${runtime}>")
  endif()
endfunction()

cmake_policy(POP)
