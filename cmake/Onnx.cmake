# Builds ONNX's C++ library from the sources in its Python wheel: the distributions' packages are too old.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)

execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.metadata as m; d = m.distribution('onnx'); print(d.locate_file('onnx'), d.version, sep=';', end='')"
  OUTPUT_VARIABLE onnx_wheel COMMAND_ERROR_IS_FATAL ANY)
list(GET onnx_wheel 0 onnx_source)
list(GET onnx_wheel 1 ONNX_VERSION)
string(REGEX MATCH "^([0-9]+)\\.([0-9]+)\\.([0-9]+)" _ "${ONNX_VERSION}")
set(ONNX_VERSION_MAJOR ${CMAKE_MATCH_1})
set(ONNX_VERSION_MINOR ${CMAKE_MATCH_2})
set(ONNX_VERSION_PATCH ${CMAKE_MATCH_3})

# A copy keeps the rest of site-packages off the include path, and outlives pip's build environment.
set(onnx_root "${CMAKE_BINARY_DIR}/third_party")
file(COPY "${onnx_source}" DESTINATION "${onnx_root}" FILES_MATCHING
     PATTERN "*.h" PATTERN "*.cc" PATTERN "*.proto" PATTERN "backend" EXCLUDE)
configure_file("${onnx_source}/common/version.h.in" "${onnx_root}/onnx/common/version.h" @ONLY)

add_custom_command(
  OUTPUT "${onnx_root}/onnx/onnx-ml.pb.cc" "${onnx_root}/onnx/onnx-data.pb.cc"
         "${onnx_root}/onnx/onnx-operators-ml.pb.cc"
  COMMAND protobuf::protoc -I . --cpp_out . onnx/onnx-ml.proto onnx/onnx-data.proto onnx/onnx-operators-ml.proto
  WORKING_DIRECTORY "${onnx_root}")
file(GLOB_RECURSE onnx_definitions "${onnx_root}/onnx/defs/*.cc")
add_library(onnx STATIC ${onnx_definitions}
  "${onnx_root}/onnx/checker.cc"
  "${onnx_root}/onnx/common/assertions.cc"
  "${onnx_root}/onnx/common/status.cc"
  "${onnx_root}/onnx/inliner/inliner.cc"
  "${onnx_root}/onnx/shape_inference/implementation.cc"
  "${onnx_root}/onnx/onnx-ml.pb.cc" "${onnx_root}/onnx/onnx-data.pb.cc" "${onnx_root}/onnx/onnx-operators-ml.pb.cc")
target_include_directories(onnx SYSTEM PUBLIC "${onnx_root}")
target_compile_definitions(onnx PUBLIC ONNX_ML=1 ONNX_NAMESPACE=onnx __ONNX_NO_DOC_STRINGS NDEBUG)
# Little of it is on a hot path, and -O1 nearly halves the build.
target_compile_options(onnx PRIVATE -w -O1 -g0)
target_precompile_headers(onnx PRIVATE <onnx/defs/schema.h>)
target_link_libraries(onnx PUBLIC protobuf::libprotobuf-lite)
# The schemas need a little of the inliner. The rest of it, which calls the version converter, must be dropped.
target_link_options(onnx INTERFACE -Wl,--gc-sections)
set_source_files_properties("${onnx_root}/onnx/inliner/inliner.cc" PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=all SKIP_PRECOMPILE_HEADERS ON)  # A sanitizer's tables would keep all of it.

# The list of its schemas, for src/onnx/schemas.cpp.
set(schemas "")
foreach(header operator_sets.h operator_sets_ml.h operator_sets_preview.h)
  file(STRINGS "${onnx_source}/defs/${header}" lines REGEX "^class ONNX_.*SCHEMA_CLASS_NAME")
  string(REGEX MATCHALL "[(][^)]*[)]" entries "${lines}")
  list(TRANSFORM entries REPLACE "^[(]([0-9])" "(OnnxPreview, \\1")
  list(TRANSFORM entries PREPEND TRTMEND_SCHEMA)
  list(APPEND schemas ${entries})
endforeach()
list(JOIN schemas "\n" schemas)
file(CONFIGURE OUTPUT generated/schemas.inc CONTENT "@schemas@\n" @ONLY)
