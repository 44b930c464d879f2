cmake_minimum_required(VERSION 3.22)
project(trtmend VERSION 0.1.0 LANGUAGES CXX)

option(TRTMEND_TESTS "Build the tests and the developers' tools" OFF)
include(CMakeDependentOption)
cmake_dependent_option(TRTMEND_STATIC "Link every library into the program" ON "NOT TRTMEND_TESTS" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -w")  # Warnings are for the other builds.
add_compile_options(-ffunction-sections -fdata-sections)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fsigned-char -ffp-contract=off)  # For the same results as on x86-64, where the tests run.
endif()

include(cmake/Libraries.cmake)
include(cmake/Onnx.cmake)

# The program carries its Python workers as text, so that one file is the whole tool.
foreach(worker ort_worker trt_worker)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/runner/${worker}.py)
  file(READ src/runner/${worker}.py source)
  file(CONFIGURE OUTPUT generated/${worker}.inc CONTENT "R\"python(@source@)python\"\n" @ONLY)
endforeach()

# Each file in rules/ and forms/ defines one object of its own name, so adding the file is all it takes.
foreach(catalogue rules forms)
  file(GLOB entries CONFIGURE_DEPENDS src/${catalogue}/*.cpp)
  list(TRANSFORM entries REPLACE "^.*/(.*)[.]cpp$" "TRTMEND_ENTRY(\\1)")
  list(JOIN entries "\n" entries)
  file(CONFIGURE OUTPUT generated/${catalogue}.inc CONTENT "@entries@\n" @ONLY)
endforeach()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]+$")
add_library(trtmend_core STATIC ${core_sources})
target_include_directories(trtmend_core PUBLIC src PRIVATE "${CMAKE_BINARY_DIR}/generated")
target_compile_options(trtmend_core PUBLIC -Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_precompile_headers(trtmend_core PRIVATE
  <fmt/format.h> <fmt/ranges.h> <algorithm> <deque> <filesystem> <functional> <map> <memory> <numeric> <optional>
  <ranges> <set> <span> <string> <unordered_map> <unordered_set> <utility> <variant> <vector>)
target_link_libraries(trtmend_core PUBLIC onnx libraries)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(trtmend ${cli_sources})
target_compile_definitions(trtmend PRIVATE TRTMEND_VERSION="${PROJECT_VERSION}")
target_link_libraries(trtmend PRIVATE trtmend_core CLI11::CLI11)

if(SKBUILD)
  install(TARGETS trtmend DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  install(TARGETS trtmend)
endif()

if(TRTMEND_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
