find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE trtmend_core GTest::gtest_main)
add_test(NAME unit_tests COMMAND unit_tests)

file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
foreach(source ${tools})
  cmake_path(GET source STEM tool)
  add_executable(${tool} ${source})
  target_link_libraries(${tool} PRIVATE trtmend_core)
endforeach()

add_executable(fuzz EXCLUDE_FROM_ALL fuzz/fuzz.cpp fuzz/mutate.cpp)
target_link_libraries(fuzz PRIVATE trtmend_core -fsanitize=fuzzer)
