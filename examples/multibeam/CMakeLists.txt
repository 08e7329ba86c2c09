# Only this example needs VkFFT and libpng. Without them Belay still builds, and this test fails.
find_path(VKFFT_FOLDER vkFFT.h PATH_SUFFIXES vkFFT)
pkg_check_modules(PNG IMPORTED_TARGET libpng)
belay_unittests(examples/multibeam multibeam_test.py)
if(NOT VKFFT_FOLDER OR NOT PNG_FOUND)
  message(STATUS "Not building examples/multibeam, which needs libvkfft-dev and libpng-dev")
  return()
endif()

# The kernels' source is compiled in, as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shared.h kernels.cl)
file(READ shared.h shared HEX)
file(READ kernels.cl kernels HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${shared}${kernels}")
file(GENERATE OUTPUT kernels.inc CONTENT "${bytes}\n")

add_executable(multibeam device.c fft.c main.c options.c samples.c search.c signals.c waterfall.c)
target_include_directories(multibeam SYSTEM PRIVATE ${VKFFT_FOLDER} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(multibeam PRIVATE PkgConfig::OPENCL PkgConfig::PNG m)
# VkFFT is one header of 30,000 lines that only writes kernels: optimising it would take minutes.
set_source_files_properties(fft.c PROPERTIES COMPILE_OPTIONS "-O0;-g1;-w;-fno-sanitize=all")
