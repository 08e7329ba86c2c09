cmake_minimum_required(VERSION 3.25)
project(belay VERSION 0.1.0 LANGUAGES C)

option(BELAY_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and the examples" ON)
set(BELAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
# Assertions guard our own invariants and stay on in every build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder is laid out like an installed prefix, so the parts find each other in one way.
set(BELAY_BIN_DIR ${CMAKE_BINARY_DIR}/bin)
set(BELAY_LIB_DIR ${CMAKE_BINARY_DIR}/lib/belay)
set(BELAY_ICD_DIR ${CMAKE_BINARY_DIR}/icd)

include(cmake/dependencies.cmake)
include(cmake/rooms.cmake)

add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 BELAY_VERSION="${PROJECT_VERSION}")
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
# GCC clears and copies structs with `rep` instructions, which are slow to start: they were a fifth
# of the time of an enqueue.
add_compile_options($<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
if(BELAY_WERROR)
  add_compile_options(-Werror)
endif()
if(BELAY_SANITIZE)
  add_compile_options(-fsanitize=${BELAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BELAY_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)
include_directories(src)

foreach(room base report program launch builtins compiler cpu runtime guard entry replay cli)
  add_subdirectory(src/${room})
endforeach()

add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
