cmake_minimum_required(VERSION 3.22)
project(trtmend VERSION 0.1.0 LANGUAGES CXX)

option(TRTMEND_TESTS "Build the tests and the developers' tools" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-ffunction-sections -fdata-sections)

find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(RE2_LIBRARY NAMES libre2.a re2 REQUIRED)
include(cmake/Onnx.cmake)

# The program carries its Python worker as text, so that one file is the whole tool.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/runner/ort_worker.py)
file(READ src/runner/ort_worker.py ort_worker)
file(CONFIGURE OUTPUT generated/ort_worker.inc CONTENT "R\"python(@ort_worker@)python\"\n" @ONLY)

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
target_link_libraries(trtmend_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json onnx ${RE2_LIBRARY})

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(trtmend ${cli_sources})
target_compile_definitions(trtmend PRIVATE TRTMEND_VERSION="${PROJECT_VERSION}")
target_link_libraries(trtmend PRIVATE trtmend_core CLI11::CLI11)
# Loading libstdc++ would be a good part of a small model's `check`.
target_link_options(trtmend PRIVATE -static-libstdc++ -static-libgcc)

if(SKBUILD)
  install(TARGETS trtmend DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  install(TARGETS trtmend)
endif()

if(TRTMEND_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
