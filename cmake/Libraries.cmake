# The libraries other than ONNX. With TRTMEND_STATIC the program needs no shared library at all, so it runs on any Linux
# and starts sooner.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RE2 REQUIRED re2)

add_library(libraries INTERFACE)
target_link_libraries(libraries INTERFACE nlohmann_json::nlohmann_json tsl::robin_map)
if(TRTMEND_STATIC)
  add_library(fmt_library STATIC cmake/fmt_library.cpp)
  target_compile_options(fmt_library PRIVATE -fkeep-inline-functions -fno-inline)
  # With plain -static, the first exception would spend 3 ms sorting the unwind tables.
  target_link_libraries(libraries INTERFACE fmt_library -static-pie -Wl,--start-group ${RE2_STATIC_LDFLAGS} -Wl,--end-group)
else()
  find_package(fmt REQUIRED)
  target_link_libraries(libraries INTERFACE fmt::fmt ${RE2_LDFLAGS})
endif()
